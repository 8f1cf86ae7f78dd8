-- Scenarios for sweep.lua that use subscripts, masks and indices.
local array = require "opencl.array"
local harness = require "spec.faults.harness"

local expect, fresh, simply = harness.expect, harness.fresh, harness.simply

local function ints(values)
  return array.new("int", values)
end

local function masks()
  local v = fresh()
  local x = ints{{v, 0}, {0, 4}}
  x[x:eq(0)] = -1
  x[x:lt(0)] = {-2, -3}
  expect({{v, -2}, {-3, 4}}, x:totable())
  expect({2, 1}, select(2, x:lt(0):nonzero()):totable())
end

local function indices()
  local v = fresh()
  local x, i, j = ints{{v, 0}, {0, 4}}, ints{2, 1}, ints{1, 2}
  x[{true, i}] = {{6, v}, {4, v + 1}}
  x:min_at({2}, 5, 2)
  expect({5, v + 1}, x[{j, i}]:totable())
  expect({{v}, {4}}, x:take_along_axis{{1}, {2}}:totable())
end

return {
  {"indexing by masks", simply(masks), slow = true},
  {"indexing by arrays", simply(indices), slow = true},
}
