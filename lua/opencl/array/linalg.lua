local linalg = {}

return linalg
