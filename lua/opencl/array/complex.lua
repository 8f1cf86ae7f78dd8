-- The arithmetic of complex values, which are tables {re =, im =}.
local primitives = require "opencl.array.primitives"

local metatable = primitives.complex_metatable

---@param re number
---@param im number
---@return opencl.Complex
local function new(re, im) return setmetatable({re = re, im = im}, metatable) end

---@param value any
---@return number
---@return number
local function parts(value)
  if type(value) == "number" then return value, 0 end
  if type(value) == "table" and value.re and value.im then return value.re, value.im end
  error("attempt to perform arithmetic on a complex value and a " .. type(value), 3)
end

---@param a number
---@param b number
---@return number
local function size_of(a, b)
  a, b = math.abs(a + 0.0), math.abs(b + 0.0)
  if a == math.huge or b == math.huge then return math.huge end
  if a < b then a, b = b, a end
  return b == 0 and a or a * math.sqrt(1 + (b / a) ^ 2)
end

---@type table<string, fun(a: number, b: number, c: number, d: number): number, number>
local operators = {}

function operators.__add(a, b, c, d) return a + c, b + d end

function operators.__sub(a, b, c, d) return a - c, b - d end

function operators.__mul(a, b, c, d) return a * c - b * d, a * d + b * c end

function operators.__div(a, b, c, d)
  if math.abs(c) < math.abs(d) then a, b, c, d = b, -a, d, -c end
  local ratio = d == 0 and 0 or d / c
  local size = c + d * ratio
  return (a + b * ratio) / size, (b - a * ratio) / size
end

function operators.__pow(a, b, c, d)
  if d == 0 and c == 2 then return operators.__mul(a, b, a, b) end
  if a == 0 and b == 0 and c > 0 then return 0, 0 end
  if c == 0 and d == 0 then return 1, 0 end
  local x, y = operators.__mul(math.log(size_of(a, b)), math.atan(b, a), c, d)
  return math.exp(x) * math.cos(y), math.exp(x) * math.sin(y)
end

for name, operator in pairs(operators) do
  metatable[name] = function(left, right)
    if primitives.is_array(right) then return getmetatable(right)[name](left, right) end
    local a, b = parts(left)
    return new(operator(a, b, parts(right)))
  end
end

metatable.__index = {
  abs = function(z) return size_of(z.re, z.im) end,
  angle = function(z) return math.atan(z.im, z.re) end,
  conj = function(z) return new(z.re, -z.im) end,
}

function metatable.__unm(z) return new(-z.re, -z.im) end

function metatable.__eq(a, b) return a.re == b.re and a.im == b.im end

function metatable.__tostring(z) return ("%.14g%+.14gi"):format(z.re, z.im) end
