---@meta _
-- # Linear algebra

---Products of matrices and vectors.
---@class opencl.Products
local x = {}

---The product of matrices or vectors, one of them of floats or doubles. Large matrices
---need OpenBLAS or CLBlast. Two
---vectors give a Lua number.
---@param y opencl.Array
---@return opencl.Array|any
function x:matmul(y) end

---@class opencl.linalg
local linalg = {}
