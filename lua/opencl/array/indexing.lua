local P = require "opencl.array.primitives"

-- Subscripts, and the functions that take indices, are all C.
P.api.newaxis = "newaxis"

return {methods = {}, makers = {}}
