-- Scenarios for sweep.lua that call LAPACK.
local array = require "opencl.array"
local harness = require "spec.faults.harness"

local expect, fresh, simply = harness.expect, harness.fresh, harness.simply

local function has_lapack() return package.loadlib("liblapack.so.3", "*") end

local function copied()
  local v = fresh() % 1000
  local a = array.new("float", {{0, 2}, {4, 0}})
  expect({v, 3}, array.linalg.solve(a, array.new("float", {6, 4 * v})):totable())
  expect({4, 2}, array.linalg.svdvals(a):totable())
end

-- On a CPU, this many are worked on in place.
local function mapped()
  local v = fresh() % 1000 + 1
  local stack = array.full("float", {65536, 1, 1}, v * v)
  expect(v, array.linalg.eigvalsh(array.linalg.cholesky(stack)):get(-1, 1))
end

return {
  {"linalg through the host", simply(copied), needs = has_lapack},
  {"linalg in place", simply(mapped), slow = true, needs = has_lapack},
}
