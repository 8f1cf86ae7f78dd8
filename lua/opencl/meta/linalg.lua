---@meta _
-- # Linear algebra

---Products of matrices and vectors. A *stack* has its matrices along the last two axes.
---@class opencl.Products
local x = {}

---The product of matrices, vectors or stacks, which broadcast. Large matrices of floats need
---OpenBLAS or CLBlast. Two vectors give a Lua value.
---@param y opencl.Array
---@return opencl.Array|any
function x:matmul(y) end

---A view with the last two axes swapped.
---@return opencl.Array
function x:matrix_transpose() end

---Sums products over the last `axes` axes of `x` and the first of `y`, by default 2, or over a list
---of axes of each. With no axis left it gives a Lua value.
---@param y opencl.Array
---@param axes? integer|{axes:integer|integer[][]|nil}
---@return opencl.Array|any
function x:tensordot(y, axes) end

---The sums of `x:conj() * y` along an axis, by default the last. Two vectors give a Lua value.
---@param y opencl.Array
---@param axis? integer|{axis:integer?,keep:boolean?}
---@return opencl.Array|any
function x:vecdot(y, axis) end

---`array.linalg`. These take stacks. What is one number for a lone matrix is a Lua value, unless
---`keep` asks for an array that ends in two axes of length 1. Factorisations need LAPACK.
---@class opencl.linalg
local linalg = {}

---The same as the method `matmul`.
---@param x opencl.Array
---@param y opencl.Array
---@return opencl.Array|any
function linalg.matmul(x, y) end

---The same as the method `matrix_transpose`.
---@param x opencl.Array
---@return opencl.Array
function linalg.matrix_transpose(x) end

---The same as the method `tensordot`.
---@param x opencl.Array
---@param y opencl.Array
---@param axes? integer|{axes:integer|integer[][]|nil}
---@return opencl.Array|any
function linalg.tensordot(x, y, axes) end

---The same as the method `vecdot`.
---@param x opencl.Array
---@param y opencl.Array
---@param axis? integer|{axis:integer?,keep:boolean?}
---@return opencl.Array|any
function linalg.vecdot(x, y, axis) end

---The matrix of the products of two vectors' elements.
---@param x opencl.Array
---@param y opencl.Array
---@return opencl.Array
function linalg.outer(x, y) end

---The cross products of vectors of 3 elements along an axis, by default the last.
---@param x opencl.Array
---@param y opencl.Array
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function linalg.cross(x, y, axis) end

---A deferred copy of the diagonal that is `offset` above the main one.
---@param x opencl.Array
---@param options? {offset:integer?}
---@return opencl.Array
function linalg.diagonal(x, options) end

---The sum of such a diagonal, in `type` or as `sum` takes it.
---@param x opencl.Array
---@param options? {offset:integer?,type:string?,keep:boolean?}
---@return opencl.Array|any
function linalg.trace(x, options) end

---A negative `n` gives a power of the inverse. Other powers keep the type.
---@param x opencl.Array
---@param n integer
---@return opencl.Array
function linalg.matrix_power(x, n) end

---The determinant.
---@param x opencl.Array
---@param options? {keep:boolean?}
---@return opencl.Array|any
function linalg.det(x, options) end

---The determinant's sign and the logarithm of its size: 0 and `-math.huge` for a singular matrix.
---@param x opencl.Array
---@param options? {keep:boolean?}
---@return opencl.Array|any sign
---@return opencl.Array|any logabsdet
function linalg.slogdet(x, options) end

---The inverse. A singular matrix is an error.
---@param x opencl.Array
---@return opencl.Array
function linalg.inv(x) end

---The `x` of `a:matmul(x) = b`, where `b` is one vector, or has columns. Stacks broadcast.
---@param a opencl.Array
---@param b opencl.Array
---@return opencl.Array
function linalg.solve(a, b) end

---The shortest `x` that brings `a:matmul(x)` nearest to `b`, the sum of the squared errors for each
---column of `b`, and the rank and singular values of `a`. `rtol` is as in `matrix_rank`.
---@param a opencl.Array
---@param b opencl.Array
---@param options? {rtol:number?}
---@return opencl.Array x
---@return opencl.Array residuals
---@return opencl.Array|any rank
---@return opencl.Array s
function linalg.lstsq(a, b, options) end

---The lower or upper factor of a positive definite matrix, of which only that triangle is read.
---@param x opencl.Array
---@param options? {upper:boolean?}
---@return opencl.Array
function linalg.cholesky(x, options) end

---Orthonormal columns and an upper triangle. With `"complete"`, `q` is square.
---@param x opencl.Array
---@param options? {mode:"reduced"|"complete"|nil}
---@return opencl.Array q
---@return opencl.Array r
function linalg.qr(x, options) end

---The eigenvalues of a symmetric or Hermitian matrix, ascending, and its eigenvectors as columns.
---Only the lower triangle is read.
---@param x opencl.Array
---@return opencl.Array values
---@return opencl.Array vectors
function linalg.eigh(x) end

---Those eigenvalues alone.
---@param x opencl.Array
---@return opencl.Array
function linalg.eigvalsh(x) end

---The singular value decomposition, with `s` descending. `u` and `vh` are square unless
---`full_matrices` is false.
---@param x opencl.Array
---@param options? {full_matrices:boolean?}
---@return opencl.Array u
---@return opencl.Array s
---@return opencl.Array vh
function linalg.svd(x, options) end

---Those singular values alone.
---@param x opencl.Array
---@return opencl.Array
function linalg.svdvals(x) end

---How many singular values exceed `rtol` times the largest. It may be an array, with one for each
---matrix, and is by default the type's epsilon times the longer side.
---@param x opencl.Array
---@param options? {rtol:number|opencl.Array|nil,keep:boolean?}
---@return opencl.Array|any
function linalg.matrix_rank(x, options) end

---The pseudo-inverse, from those singular values.
---@param x opencl.Array
---@param options? {rtol:number|opencl.Array|nil}
---@return opencl.Array
function linalg.pinv(x, options) end

---The norm of order `ord`, by default 2, as a reduction. `math.huge` gives the largest size, its
---negative the least, and 0 counts the elements that are not 0.
---@param x opencl.Array
---@param axis? integer|{axis:integer|integer[]|nil,keep:boolean?,ord:number?}
---@return opencl.Array|any
function linalg.vector_norm(x, axis) end

---`ord` is `"fro"`, the default; `"nuc"`, the sum of the singular values; or 1, 2 or `math.huge`
---for the largest column sum, singular value or row sum, and their negatives for the least.
---@param x opencl.Array
---@param options? {ord:number|"fro"|"nuc"|nil,keep:boolean?}
---@return opencl.Array|any
function linalg.matrix_norm(x, options) end
