return {title = "Shapes and structure", add_rows = function() end, targets = {}}
