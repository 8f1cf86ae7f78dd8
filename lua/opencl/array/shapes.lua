local methods, makers = {}, {}

return {methods = methods, makers = makers}
