std = "lua54"
max_line_length = 100
exclude_files = {"build"}
files["spec"] = {std = "+busted"}
-- Definitions for editors have parameters and no bodies, and name several classes `x`.
files["lua/opencl/meta"] = {unused = false, redefined = false}
