-- Runs each line of its input as Lua, and answers with a line of Python: a list of the results, or
-- the error. Arrays stay here, in `held`, and Python has their keys.
local array = require "opencl.array"

local held, count = {}, 0
local scope = setmetatable({array = array, held = held}, {__index = _G})

---Indices from 0 as positions from 1. Negative ones mean the same in both.
function scope.positions(indices) return indices:astype "long" + indices:ge(0) end

local function python(value)
  if type(value) == "userdata" then
    count = count + 1
    held[count] = value
    return ("Array(%d,%q,%s)"):format(count, value.type, python(value.shape))
  elseif type(value) == "table" then
    if value.re then return ("complex(%s,%s)"):format(python(value.re), python(value.im)) end
    local items, is_list = {}, value[1] ~= nil or next(value) == nil
    for key, item in (is_list and ipairs or pairs)(value) do
      items[#items + 1] = (is_list and "" or key .. "=") .. python(item)
    end
    return (is_list and "[%s]" or "dict(%s)"):format(table.concat(items, ","))
  elseif type(value) == "number" then
    return (math.type(value) == "float" and "float('%.17g')" or "%d"):format(value)
  elseif type(value) == "boolean" then
    return value and "True" or "False"
  end
  return (("%q"):format(value):gsub("\n", "n"))
end

for line in io.lines() do
  local ok, reply = pcall(function()
    return python{assert(load(line, "=adapter", "t", scope))()}
  end)
  io.write(ok and reply or ("LuaError(%s)"):format(python(tostring(reply))), "\n")
  io.flush()
end
