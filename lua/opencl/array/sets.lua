-- The distinct values of an array.
local P = require "opencl.array.primitives"

local array = P.api
local methods = {}

---The positions that sort a line. Complex numbers go by their real parts, and then the imaginary.
---@param line opencl.Array
---@return opencl.Array
local function order_of(line)
  if P.kind(line) ~= "c" then return line:argsort() end
  local order = line:imag():argsort()
  return P.pick(order, P.pick(line:real(), order):argsort())
end

---True where a sorted line differs from the element before, as a NaN always does.
---@param sorted opencl.Array
---@return opencl.Array
local function starts_in(sorted)
  if #sorted < 2 then return array.ones("bool", #sorted, {context = sorted.context}) end
  return sorted:slice{2, -1}:ne(sorted:slice{1, -2}):pad({{1, 0}}, {value = true})
end

---@param x opencl.Array
---@param with_order? boolean
---@return opencl.Array sorted, opencl.Array starts, opencl.Array order
local function runs_of(x, with_order)
  local line = x:reshape(x.size)
  local order = (with_order or P.kind(x) == "c") and order_of(line) or nil
  local sorted = order and P.pick(line, order):eval() or line:sort()
  return sorted, starts_in(sorted), order --[[@as opencl.Array]]
end

---@param starts opencl.Array
---@return opencl.Array firsts, opencl.Array lengths
local function measure(starts)
  local ends = starts:pad({{0, 1}}, {value = true}):nonzero()
  local firsts = ends:slice{1, #ends - 1}
  return firsts, ends:slice{2, #ends} - firsts
end

---@param x opencl.Array
---@param starts opencl.Array
---@param order opencl.Array
---@return opencl.Array
local function inverse_of(x, starts, order)
  return array.zeros("long", x.size, {context = x.context}):put(order, starts:cumsum())
    :reshape(x.shape)
end

function methods.unique_values(x)
  local sorted, starts = runs_of(x)
  return sorted:filter(starts)
end

function methods.unique_counts(x)
  local sorted, starts = runs_of(x)
  local firsts, counts = measure(starts)
  return P.pick(sorted, firsts), counts
end

function methods.unique_inverse(x)
  local sorted, starts, order = runs_of(x, true)
  return sorted:filter(starts), inverse_of(x, starts, order)
end

function methods.unique_all(x)
  local sorted, starts, order = runs_of(x, true)
  local firsts, counts = measure(starts)
  return P.pick(sorted, firsts), P.pick(order, firsts), inverse_of(x, starts, order), counts
end

return {methods = methods, makers = {}}
