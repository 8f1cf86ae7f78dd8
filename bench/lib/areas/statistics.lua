return {title = "Sets and statistics", add_rows = function() end, targets = {}}
