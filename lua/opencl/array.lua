-- The arrays are in the same library as the core, and are set up only when asked for. Their
-- primitives are C. The functions that only compose those are in array/.
local primitives = require "opencl.array.primitives"
require "opencl.array.complex"

local array = primitives.api
array.newaxis = "newaxis"

---@param module table
---@param prefix string
---@param functions table<string, function>
---@param are_methods boolean
local function install(module, prefix, functions, are_methods)
  for name, body in pairs(functions) do
    module[name] = primitives.compose(prefix .. name, body, are_methods)
    if are_methods then primitives.members[name] = module[name] end
  end
  return module
end

for _, name in ipairs{"types", "shapes", "products", "sets", "statistics"} do
  local part = require("opencl.array." .. name)
  install(array, "array.", part.methods, true)
  install(array, "array.", part.makers, false)
end
for _, name in ipairs{"linalg", "fft"} do
  local hinted = setmetatable({}, getmetatable(array))
  array[name] = install(hinted, "array." .. name .. ".", require("opencl.array." .. name), false)
end

return array
