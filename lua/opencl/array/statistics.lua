-- Quantiles, covariance, interpolation and histograms.
local P = require "opencl.array.primitives"
local shapes = require "opencl.array.shapes"

local array = P.api
local where, floating = array.where, P.floating
local methods = {}

---@param x opencl.Array
---@param what string
---@param shape integer[]
local function check_shape(x, what, shape)
  if not shapes.same_shape(x.shape, shape) then
    P.fail("%s: expected shape %s, got %s", what, P.show_shape(shape), P.show_shape(x.shape))
  end
end

---@param x opencl.Array
---@param q any
---@return opencl.Array fractions, number[]? list
local function check_fractions(x, q)
  local list = not P.is_array(q) and (type(q) == "table" and P.list(q, "q") or {P.number(q, "q")})
  for _, value in ipairs(list or {}) do
    local fits = P.number(value, "q") >= 0 and value <= 1
    if not fits then P.expected(value, "q", "a fraction from 0 to 1") end
  end
  if not (list or q:ge(0):band(q:le(1)):all()) then P.fail "q: each must be from 0 to 1" end
  return P.operand(x, q, "q", (select(3, floating(x)))), list or nil
end

---A matrix with a row for each result, and `shape` with the results' axes added.
---@param x opencl.Array
---@param options table
---@param shape integer[]
---@return opencl.Array rows, integer[] shape
local function rows_of(x, options, shape)
  local axes, reduced, order, count, length = P.axes(x, options.axis), {}, {}, 1, 1
  local keep, lengths = P.flag(options, "keep"), x.shape
  for _, axis in ipairs(axes) do reduced[axis], length = true, length * lengths[axis] end
  for axis, own in ipairs(lengths) do
    if not reduced[axis] then order[#order + 1], count = axis, count * own end
    if keep or not reduced[axis] then shape[#shape + 1] = reduced[axis] and 1 or own end
  end
  for _, axis in ipairs(axes) do order[#order + 1] = axis end
  return x:transpose(order):reshape{count, length}, shape
end

---The point a share `t` of the way from `a` to `b`. Going from the nearer end keeps it between
---them; the weighted sum is for the middle, and for ends whose distance is not finite.
---@param a opencl.Array
---@param b opencl.Array
---@param t opencl.Array
---@return opencl.Array
local function between(a, b, t)
  local distance, rest = b - a, 1 - t
  local near = where(t:lt(0.5), a + distance * t, b - distance * rest)
  local weighted = where(t:eq(0), a, a * rest + b * t)
  return where(distance:isfinite():band(t:ne(0.5)), near, weighted)
end

---For each of the fractions `q`, a row of the quantiles of `sorted`'s rows.
---@param sorted opencl.Array
---@param q opencl.Array
---@param skip_nan boolean
---@return opencl.Array
local function quantiles_of(sorted, q, skip_nan)
  local count, length = table.unpack(sorted.shape)
  local _, computed = floating(sorted)
  if sorted.size == 0 then
    return P.operand(sorted, 0 / 0, "q", computed):broadcast_to{q.size, count}
  end
  local last = skip_nan and (sorted:eq(sorted):sum(2) - 1):maximum(0) or length - 1
  local place = q:reshape{q.size, 1} * last
  local below = place:astype "long":minimum(last)
  local starts = array.range("long", 1, count * length, length, {context = sorted.context})
  local function at(offsets)
    return P.pick(sorted:reshape(count * length), starts + offsets):astype(computed)
  end
  local result = between(at(below), at((below + 1):minimum(last)), (place % 1):astype(computed))
  local greatest = sorted:slice(true, -1)
  return skip_nan and result or where(greatest:ne(greatest), greatest, result)
end

---One quantile of a line with `count` numbers in it. A sorted sample tells between which two it
---very likely lies, and only the elements between those are sorted. Gives nil if that misses.
---@param line opencl.Array
---@param count integer
---@param sample opencl.Array
---@param q number
---@return opencl.Array?
local function select_one(line, count, sample, q)
  local middle = q * #sample
  local reach = 4 * math.sqrt(middle * (1 - q)) + 2 -- four standard deviations
  if middle - reach < 1 or middle + reach > #sample then return nil end
  local low = sample:slice(math.floor(middle - reach))
  local high = sample:slice(math.ceil(middle + reach))
  local below = line:lt(low):sum() --[[@as integer]]
  local place = q * (count - 1) - below + 1
  local window = line:filter(line:ge(low):band(line:le(high))):sort()
  if place < 1 or place > #window then return nil end
  local _, computed = floating(line)
  local function at(position) return window:slice{position, position}:astype(computed) end
  local share = P.operand(line, place % 1, "q", computed)
  return between(at(math.floor(place)), at(math.ceil(place)), share)
end

---The quantiles of a line; or nil where sorting it all is faster, as a GPU does a long one.
---@param line opencl.Array
---@param fractions number[]
---@param skip_nan boolean
---@return opencl.Array?
local function select_all(line, fractions, skip_nan)
  local shortest, most = 2 ^ 17, 4
  if #line < shortest then return nil end
  if line.context.devices[1].type ~= "cpu" then shortest, most = 2 ^ 23, 2 end
  if #fractions == 0 or #fractions > most or #line < shortest * #fractions then return nil end
  local count = P.kind(line) == "f" and line:eq(line):sum() or #line
  if count < #line and not skip_nan then return nil end
  local sample, results = line:slice{1, -1, 2 * math.floor(line.size ^ (1 / 3) / 2) + 1}, {}
  sample = (count < #line and sample:filter(sample:eq(sample)) or sample):sort()
  for i, q in ipairs(fractions) do
    results[i] = select_one(line, count, sample, q)
    if not results[i] then return nil end
  end
  return results[2] and array.concat(results) or results[1]
end

function methods.quantile(x, q, axis)
  local options = P.options(axis, "axis", "keep", "skip_nan")
  local skip_nan, result_type = P.flag(options, "skip_nan"), floating(x)
  local fractions, list = check_fractions(x, q)
  local rows, shape = rows_of(x, options, fractions.shape)
  local result = list and #rows == 1 and select_all(rows[1], list, skip_nan)
    or quantiles_of(rows:sort(), fractions, skip_nan)
  result = result:astype(result_type):reshape(shape)
  if options.axis or options.keep or type(q) ~= "number" then return result end
  return result:get()
end

function methods.median(x, axis) return methods.quantile(x, 0.5, axis) end

function methods.cov(x, axis)
  local options, rank = P.options(axis, "axis", "ddof", "weights"), #x.shape
  if rank ~= 1 and rank ~= 2 then
    P.fail("it takes a line or a matrix, and the shape is %s", P.show_shape(x.shape))
  end
  local along, ddof = P.axis(x, options.axis or -1), P.number(options.ddof or 1, "ddof")
  if ddof < 0 or ddof ~= ddof then P.expected(ddof, "ddof", "a number from 0") end
  local type, computed = floating(x, options.weights)
  local count, weights = x.shape[along], options.weights
  x = x:astype(computed)
  local centred = (x - x:mean{axis = along, keep = true, weights = weights}):eval()
  if along < rank then centred = centred:transpose() end
  local weighted, divisor = centred, math.max(count - ddof, 0)
  if weights then
    weights = P.operand(x, weights, "weights", computed):real()
    check_shape(weights, "weights", {count})
    local total = weights:sum(1)
    weighted = centred * weights
    divisor = (total - ddof * weights:dot(weights, 1) / total):maximum(0)
  end
  if P.kind(x) == "c" then centred = centred:conj() end
  local sums = rank == 1 and weighted:dot(centred, 1) or weighted:matmul(centred:transpose())
  return (sums / divisor):astype(type)
end

function methods.interp(x, xp, fp, options)
  options = P.options(options, "left", "right")
  local _, real = floating(x, xp)
  local result, computed = floating(x, xp, fp)
  if real == "float" and computed:find "double" then real = "double" end
  local places, values = P.operand(x, xp, "xp", real), P.operand(x, fp, "fp", computed)
  if #places.shape ~= 1 or places.size == 0 then
    P.fail("xp: expected a line of one point or more, got shape %s", P.show_shape(places.shape))
  end
  check_shape(values, "fp", places.shape)
  x = P.operand(x, x, "x", real)
  local above = places:searchsorted(x, {side = "right"})
  local low, high = (above - 1):maximum(1), above:minimum(#places)
  local x0, x1 = P.pick(places, low), P.pick(places, high)
  local y0, y1 = P.pick(values, low), P.pick(values, high)
  local t = (x - x0) / (x1 - x0)
  local y = where(x:eq(x0):bor(y0:eq(y1)), y0, y0 * (1 - t) + y1 * t)
  if options.left then y = where(x:lt(x0), P.operand(x, options.left, "left", computed), y) end
  if options.right then y = where(x:gt(x1), P.operand(x, options.right, "right", computed), y) end
  -- This waits, so it comes after what the host can do while the device searches.
  local rises = places:slice{2, #places}:ge(places:slice{1, #places - 1})
  if not rises:all() then P.fail("xp: it must increase, and does not at %d", rises:argmin() + 1) end
  return P.operand(x, where(x:eq(x), y, x), "x", result)
end

function methods.histogram(x, bins, low, high, options)
  local weights = P.options(options, "weights").weights
  if not weights then return P.count_in_bins(x, bins, low, high) end
  local type = P.is_array(weights) and weights:sum{keep = true}.type or select(3, floating(x))
  local summed = type == "half" and "float" or type
  weights = P.operand(x, weights, "weights", summed)
  check_shape(weights, "weights", x.shape)
  local places = P.place_in_bins(x, bins, low, high)
  return array.zeros(summed, bins + 1, {context = x.context}):add_at(places, weights)
    :slice{1, bins}:astype(type)
end

return {methods = methods, makers = {}}
