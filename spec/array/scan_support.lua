-- What the specs of scans, filters and scatters share.
local array = require "opencl.array"
local assert = require "luassert"
local cl = require "opencl"
local support = require "spec.support"

local helpers = {}

local BITS = {char = 8, short = 16, int = 32, long = 64}
local TYPES = {
  "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
}

-- Every type on a GPU, which builds quickly, or under SOAK=1, and else the given ones.
function helpers.types(...)
  local all = cl.current_device().type == "gpu" and support.has "speed" or os.getenv "SOAK"
  local types = {}
  for _, type in ipairs(all and TYPES or {...}) do
    if type ~= "double" or support.has "fp64" then types[#types + 1] = type end
  end
  return types
end

-- Enough elements for several work-groups, and where time allows, for every variant.
function helpers.long()
  return support.has "speed" and 140009 or 8209
end

-- The integer as `type` holds it.
function helpers.wrap(type, n)
  local bits = BITS[type:gsub("^u", "")]
  if not bits then return n end
  local high = n << 64 - bits
  return type:find "^u" and high >> 64 - bits or high // (1 << 64 - bits)
end

-- Integers from the type's whole range; floats so plain that their sums are exact in any order.
function helpers.values(type, n, random)
  return support.list(n, function()
    if type == "bool" then return random(3) == 1 end
    if type == "float" or type == "double" then return random(-64, 64) / 4 end
    return helpers.wrap(type, random(1 << 32) << 32 ~ random(1 << 32))
  end)
end

-- `x` must have this type and shape, and the elements of the flat list `want`.
function helpers.check(type, shape, want, x)
  assert.same({type, shape}, {x.type, x.shape})
  assert.equal(#want, x.size)
  local got = x:reshape(x.size):totable()
  for i, value in ipairs(want) do
    if value ~= got[i] then
      error(("%s {%s}: item %d is %s, not %s"):format(type, table.concat(shape, ", "), i, got[i],
        value), 2)
    end
  end
end

function helpers.random_array(type, shape, random)
  local size = 1
  for _, length in ipairs(shape) do size = size * length end
  local values = helpers.values(type, size, random)
  return array.new(type, values, shape), values
end

return helpers
