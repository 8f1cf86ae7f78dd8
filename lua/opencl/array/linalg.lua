-- array.linalg. P.factor(name, a, b?, keep?, tolerance?) runs a row of src/array/linalg/lapack.c on
-- each matrix, and gives its results. LAPACK sees every matrix transposed, which needs no copy
-- where the same problem can be put for the transpose.
local P = require "opencl.array.primitives"
local products = require "opencl.array.products"
local shapes = require "opencl.array.shapes"

local array, matrices = P.api, products.matrices
local turned = products.methods.matrix_transpose

---@type table<string, function>
local linalg = {}

for _, name in ipairs{"matrix_transpose", "tensordot", "vecdot"} do
  linalg[name] = products.methods[name]
end

function linalg.matmul(x, y) return P.array(x, "operand 1"):matmul(y) end

---@param x opencl.Array
---@return opencl.Array
local function inexact(x)
  if x.type == "half" then return x:astype "float" end
  return P.kind(x):find "[fc]" and x or x / 1
end

---@param x opencl.Array
---@return opencl.Array
local function adjoint(x) return turned(P.kind(x) == "c" and x:conj() or x) end

---@param x any
---@param what? string
---@return opencl.Array
local function square(x, what)
  local shape, rows, columns = matrices(x, what or "the array")
  if rows ~= columns then
    P.fail("%s has shape %s; expected square matrices", what or "the array", P.show_shape(shape))
  end
  return x
end

---A copy of `shape` with other lengths in place of its last `dropped`.
---@param shape integer[]
---@param dropped integer
---@param ... integer
---@return integer[]
local function ending(shape, dropped, ...)
  local new = {}
  for i = 1, #shape - dropped do new[i] = shape[i] end
  for _, length in ipairs{...} do new[#new + 1] = length end
  return new
end

---@param x opencl.Array
---@param axis integer From the end
---@param range integer|integer[]
---@return opencl.Array
local function part(x, axis, range) return shapes.slice_along(x, x.ndim + 1 + axis, range) end

---Gives the number of a lone matrix as a Lua value.
---@param numbers opencl.Array
---@param keep boolean
---@return opencl.Array|any
local function one_each(numbers, keep)
  if keep then return numbers:reshape(ending(numbers.shape, 0, 1, 1)) end
  if #numbers.shape == 0 then return numbers:get() end
  return numbers
end

---@param options any
---@return boolean
local function only_keep(options) return P.flag(P.options(options, "keep"), "keep") end

-- Products and parts

function linalg.outer(x, y)
  for i = 1, 2 do
    local shape = P.array(select(i, x, y), "operand " .. i).shape
    if #shape ~= 1 then
      P.fail("operand %d has shape %s; expected a vector", i, P.show_shape(shape))
    end
  end
  return x:reshape{#x, 1} * y
end

function linalg.cross(x, y, options)
  local axis, length = products.paired_axis(x, y, P.options(options, "axis").axis)
  if length ~= 3 then P.fail("the vectors have %d elements; expected 3", length) end
  local function at(v, i) return part(v, axis, i) end
  local function area(i, j) return at(x, i) * at(y, j) - at(x, j) * at(y, i) end
  return array.stack({area(2, 3), area(3, 1), area(1, 2)}, axis)
end

function linalg.diagonal(x, options)
  local shape, rows, columns = matrices(x, "the array")
  local offset = P.options(options, "offset").offset
  offset = offset == nil and 0 or P.integer(offset, "offset")
  local row, column = math.max(-offset, 0), math.max(offset, 0)
  local length = math.max(math.min(rows - row, columns - column), 0)
  local strides, stride = {[#shape - 1] = columns + 1}, rows * columns
  for i = #shape - 2, 1, -1 do strides[i], stride = stride, stride * shape[i] end
  return P.reindex(x, ending(shape, 2, length), strides, length > 0 and row * columns + column or 0)
end

function linalg.trace(x, options)
  options = P.options(options, "offset", "type", "keep")
  local terms, type = linalg.diagonal(x, {offset = options.offset}), options.type
  local sums = type == nil and terms:sum(-1) or terms:astype(type):sum(-1):astype(type)
  return one_each(sums, P.flag(options, "keep"))
end

function linalg.matrix_power(x, n)
  local shape = square(x).shape
  n = P.integer(n, "exponent", -2 ^ 53, 2 ^ 53)
  if n == 0 then
    local side = shape[#shape]
    return array.eye(x.type, side, side, {context = x.context}):broadcast_to(shape):copy()
  end
  if n < 0 then x, n = linalg.inv(x), -n end
  local power
  while n > 0 do
    if n % 2 == 1 then power = power and power:matmul(x) or x:copy() end
    n = math.floor(n / 2)
    if n > 0 then x = x:matmul(x):eval() end
  end
  return power
end

-- Factorisations

function linalg.det(x, options)
  return P.factor("det", inexact(square(x)), nil, only_keep(options))
end

function linalg.slogdet(x, options)
  return P.factor("slogdet", inexact(square(x)), nil, only_keep(options))
end

function linalg.inv(x) return P.factor("inv", inexact(square(x))) end

function linalg.cholesky(x, options)
  local upper = P.flag(P.options(options, "upper"), "upper")
  return P.factor(upper and "upper" or "lower", inexact(square(x)))
end

function linalg.qr(x, options)
  matrices(x, "the array")
  local mode = P.options(options, "mode").mode
  mode = mode == nil and "reduced" or P.choice(mode, "mode", "reduced", "complete")
  local q, r = P.factor(mode, turned(inexact(x)))
  return turned(q):copy(), turned(r):copy()
end

function linalg.eigvalsh(x) return P.factor("eigvalsh", inexact(square(x))) end

function linalg.eigh(x)
  local vectors, values = P.factor("eigh", inexact(square(x)))
  return values, adjoint(vectors):copy()
end

---The matrix or its transpose, so that LAPACK sees a tall one, on which it is much faster.
---@param x any
---@return opencl.Array
local function wide(x)
  local _, rows, columns = matrices(x, "the array")
  return rows > columns and turned(inexact(x)) or inexact(x)
end

function linalg.svdvals(x) return P.factor("svdvals", wide(x)) end

function linalg.svd(x, options)
  local _, rows, columns = matrices(x, "the array")
  local full = P.flag(P.options(options, "full_matrices"), "full_matrices", true)
  local values, long, short = P.factor(full and "full_svd" or "thin_svd", wide(x))
  if rows > columns then return turned(long):copy(), values, turned(short):copy() end
  return short, values, long
end

-- Equations

---Gives `a` in the type to work in, and the right-hand sides as rows.
---@param a opencl.Array
---@param b any
---@return opencl.Array, opencl.Array
local function system(a, b)
  local shape, rows = matrices(a, "operand 1")
  local sides = P.array(b, "operand 2").shape
  if sides[math.max(#sides - 1, 1)] ~= rows then
    P.fail("operand 2 has shape %s; for shape %s it must be a vector or columns of length %d",
      P.show_shape(sides), P.show_shape(shape), rows)
  end
  if a.type ~= b.type then a = a:astype(array.result_type(a, b)) end
  return inexact(a), #sides == 1 and b:reshape{1, rows} or turned(b)
end

---Solutions, from rows to the form that `b` has.
---@param rows opencl.Array
---@param b opencl.Array
---@return opencl.Array
local function like(rows, b)
  local shape = rows.shape
  return #b.shape == 1 and rows:reshape(ending(shape, 2, shape[#shape])) or turned(rows):copy()
end

function linalg.solve(a, b)
  local matrix, sides = system(square(a, "operand 1"), b)
  if #a.shape == 2 and #b.shape > 2 and b.size > 0 then -- so that it is factorised once
    return like(P.factor("solve", matrix, sides:reshape{-1, #a}):reshape(sides.shape), b)
  end
  return like(P.factor("solve", matrix, sides), b)
end

---@param x opencl.Array
---@return number
local function usual_tolerance(x)
  local _, rows, columns = matrices(x, "the array")
  return math.max(rows, columns) * array.finfo(x).eps
end

---@param value any
---@return number
local function check_tolerance(value)
  local fits = P.number(value, "rtol") >= 0
  if not fits then P.expected(value, "rtol", "a number from 0 up") end
  return value
end

---@param x opencl.Array
---@return opencl.Array
local function squared_size(x)
  if P.kind(x) ~= "c" then return x * x end
  local re, im = x:real(), x:imag()
  return re * re + im * im
end

function linalg.lstsq(a, b, options)
  local matrix, sides = system(a, b)
  local tolerance = P.options(options, "rtol").rtol
  tolerance = tolerance == nil and usual_tolerance(matrix) or check_tolerance(tolerance)
  local _, rows, columns = matrices(a, "operand 1")
  local widths, count = {}, sides.shape[#sides.shape - 1]
  for i = 1, #sides.shape - 2 do widths[i] = 0 end
  -- LAPACK wants at least one side, with room for its solution.
  widths[#widths + 1] = {0, count == 0 and 1 or 0}
  widths[#widths + 1] = {0, math.max(columns - rows, 0)}
  local padded = (count == 0 or columns > rows) and sides:pad(widths) or sides
  local solved, rank, values = P.factor("lstsq", turned(matrix), padded, false, tolerance)
  solved = part(part(solved, -1, {1, columns}), -2, {1, count}):copy()
  local residuals = squared_size(sides - solved:matmul(turned(matrix))):sum(-1)
  return like(solved, b), residuals, rank, values
end

---The greatest or least along an axis, of numbers from 0 up.
---@param x opencl.Array
---@param greatest boolean
---@param along {axis:integer|integer[]|nil,keep:boolean?}
---@return opencl.Array|any
local function extreme(x, greatest, along)
  if x.size > 0 then return greatest and x:max(along) or x:min(along) end
  return x:sum(along) + (greatest and 0 or math.huge)
end

---Which of the singular values of `x` count as more than 0.
---@param values opencl.Array
---@param x opencl.Array
---@param tolerance any
---@return opencl.Array
local function significant(values, x, tolerance)
  if tolerance == nil then
    tolerance = usual_tolerance(x)
  elseif P.is_array(tolerance) then
    tolerance = tolerance:astype(values.type):reshape(ending(tolerance.shape, 0, 1))
  else
    tolerance = check_tolerance(tolerance)
  end
  local largest = part(values, -1, {1, math.min(values.shape[#values.shape], 1)})
  return values:gt(largest * tolerance)
end

function linalg.matrix_rank(x, options)
  matrices(x, "the array")
  options, x = P.options(options, "rtol", "keep"), inexact(x)
  local keep, counted = P.flag(options, "keep"), significant(linalg.svdvals(x), x, options.rtol)
  return one_each(counted:sum(-1), keep)
end

function linalg.pinv(x, options)
  matrices(x, "the array")
  options, x = P.options(options, "rtol"), inexact(x)
  local u, values, vh = linalg.svd(x, {full_matrices = false})
  local inverses = significant(values, x, options.rtol):where(1 / values, 0)
  return adjoint(vh * inverses:reshape(ending(inverses.shape, 0, 1))):matmul(adjoint(u))
end

-- Norms

function linalg.vector_norm(x, options)
  x, options = inexact(P.array(x, "the array")), P.options(options, "axis", "keep", "ord")
  local along = {axis = options.axis, keep = options.keep}
  local order = options.ord == nil and 2 or P.number(options.ord, "ord")
  if order ~= order then P.expected(order, "ord", "a number") end
  if order == 2 then
    local sum = squared_size(x):sum(along)
    return P.is_array(sum) and sum:sqrt() or math.sqrt(sum)
  end
  local sizes = x:abs()
  if math.abs(order) == math.huge then return extreme(sizes, order > 0, along) end
  if order == 0 then return x:ne(0):astype(sizes.type):sum(along) end
  if order == 1 then return sizes:sum(along) end
  return (sizes ^ order):sum(along) ^ (1 / order)
end

local MATRIX_NORMS = {[1] = -2, [math.huge] = -1} -- the axis that each sums along

function linalg.matrix_norm(x, options)
  local shape = matrices(x, "the array")
  options = P.options(options, "keep", "ord")
  local order, keep, norms = options.ord, P.flag(options, "keep"), nil
  local size = type(order) == "number" and math.abs(order)
  if order == nil or order == "fro" then
    return linalg.vector_norm(x, {axis = #shape > 2 and {-2, -1} or nil, keep = keep})
  elseif order == "nuc" then
    norms = linalg.svdvals(x):sum(-1)
  elseif size == 2 or MATRIX_NORMS[size] then
    local sizes = size == 2 and linalg.svdvals(x) or inexact(x):abs():sum(MATRIX_NORMS[size])
    norms = extreme(sizes, order > 0, {axis = -1})
  else
    P.expected(order, "ord", '"fro", "nuc", or plus or minus 1, 2 or math.huge')
  end
  return one_each(norms, keep)
end

return linalg
