return {title = "Half and complex", add_rows = function() end, targets = {}}
