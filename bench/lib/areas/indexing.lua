return {title = "Indexing", add_rows = function() end, targets = {}}
