return {title = "Fourier transforms", add_rows = function() end, targets = {}}
