return {title = "Linear algebra", add_rows = function() end, targets = {}}
