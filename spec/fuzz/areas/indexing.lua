local array = require "opencl.array"
local values = require "spec.fuzz.values"

local right, either = values.right, values.either

local function row_mask(self) return array.range("int", 1, #self):gt(1) end

local item = either(right.cut, right.cut, right.indices, row_mask,
  values.one_of("...", array.newaxis))
right.subscript = either(right.position, right.mask, right.indices, values.some(item))

return {
  ["array:__index"] = "subscript",
  ["array:__newindex"] = "subscript value",
  ["array:slice"] = "cut ?cut",
  ["array:filter"] = "mask ?axis",
  ["array:nonzero"] = "",
  ["array:take array:take_along_axis"] = "indices ?axis",
  ["array:put array:add_at array:min_at array:max_at"] = "indices operand ?axis",
}
