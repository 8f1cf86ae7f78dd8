-- The distinct values of an array.
local P = require "opencl.array.primitives"

local array = P.api
local methods = {}

-- Up to so many distinct values stay in a cache, where searching them beats sorting positions.
local FEW = 2 ^ 16
-- From so many elements, a sort costs far more than a wait.
local MANY = 2 ^ 18

---The positions that sort the elements. Complex ones go by their real parts, then the imaginary.
---@param x opencl.Array
---@return opencl.Array
local function order_of(x)
  local line = x:reshape(x.size)
  if P.kind(x) ~= "c" then return line:argsort() end
  local order = line:imag():argsort()
  return P.pick(order, P.pick(line:real(), order):argsort())
end

---The sorted elements, and where each differs from the one before, as a NaN always does.
---@param x opencl.Array
---@return opencl.Array sorted, opencl.Array starts, opencl.Array? order
local function runs_of(x)
  local line = x:reshape(x.size)
  local order = P.kind(x) == "c" and order_of(x) or nil
  local sorted = order and P.pick(line, order):eval() or line:sort()
  local starts = #line < 2 and array.ones("bool", #line, {context = x.context})
    or sorted:slice{2, -1}:ne(sorted:slice{1, -2}):pad({{1, 0}}, {value = true})
  return sorted, starts, order
end

---@param starts opencl.Array
---@return opencl.Array firsts, opencl.Array lengths
local function measure(starts)
  local ends = starts:pad({{0, 1}}, {value = true}):nonzero()
  local firsts = ends:slice{1, #ends - 1}
  return firsts, ends:slice{2, #ends} - firsts
end

---@param x opencl.Array
---@param values opencl.Array
---@param starts opencl.Array
---@param order opencl.Array?
---@return opencl.Array
local function inverse_of(x, values, starts, order)
  local kind = P.kind(x)
  if kind ~= "c" and #values > 0 and #values <= FEW then
    local last = kind == "f" and values[-1]
    if last == last then return values:searchsorted(x) end
  end
  local inverse = array.zeros("long", x.size, {context = x.context})
  return inverse:put(order or order_of(x), starts:cumsum()):reshape(x.shape)
end

---The values and counts of many integers that lie close together, which need no sort; else nil.
---@param x opencl.Array
---@return opencl.Array?, opencl.Array?
local function tally(x)
  if x.size < MANY or not P.kind(x):find "[iu]" then return nil end
  local least, most = array.eval(x:min{keep = true}, x:max{keep = true})
  local low, high = least:reshape{}:get(), most:reshape{}:get()
  if not math.ult(high - low, FEW) then return nil end
  local counts = array.zeros("long", high - low + 1, {context = x.context})
  local places = counts:add_at(x:astype "long" - low + 1, 1):nonzero()
  return (places - 1 + low):astype(x.type), P.pick(counts, places)
end

function methods.unique_values(x)
  local values = tally(x)
  if values then return values end
  local sorted, starts = runs_of(x)
  return sorted:filter(starts)
end

function methods.unique_counts(x)
  local values, tallied = tally(x)
  if values then return values, tallied end
  local sorted, starts = runs_of(x)
  local firsts, counts = measure(starts)
  return P.pick(sorted, firsts), counts
end

function methods.unique_inverse(x)
  local sorted, starts, order = runs_of(x)
  local values = sorted:filter(starts)
  return values, inverse_of(x, values, starts, order)
end

function methods.unique_all(x)
  local sorted, starts, order = runs_of(x)
  local firsts, counts = measure(starts)
  local values = P.pick(sorted, firsts)
  order = order or order_of(x)
  return values, P.pick(order, firsts), inverse_of(x, values, starts, order), counts
end

return {methods = methods, makers = {}}
