local array = require "opencl.array"
local values = require "spec.fuzz.values"

local right, one_of = values.right, values.one_of

-- A matrix or a stack, usually square and regular, with any length of 0.
function right.matrices()
  local rows = math.random(0, 3)
  local shape = {rows, math.random(4) == 1 and math.random(0, 3) or rows}
  if math.random(3) == 1 then table.insert(shape, 1, math.random(0, 2)) end
  local x = array.zeros(values.pick{"float", "float", "cfloat", "int"}, shape)
  local numbers = array.range("int", 1, x.size):reshape(shape)
  return math.random(8) == 1 and x / values.pick{0, 1} or x + (numbers * numbers):astype(x.type)
end

function right.triple() return array.range("float", 1, 3) end

right.sides = values.either(right.matrices, right.triple)
right.summed_axes = one_of(0, 1, 2, {{1}, {-1}}, {{1, 2}, {2, 1}}, {{}, {}})
right.qr_mode = one_of("reduced", "complete")
right.tolerance = values.either(one_of(0, 1e-3, 2), right.array)
right.norm_order = one_of("fro", "nuc", 0, 1, -1, 2, -2, 2.5, math.huge, -math.huge)
right.small_exponent = one_of(-2, -1, 0, 1, 2, 5)

return {
  ["array:matmul"] = "turned",
  ["array:matrix_transpose"] = "",
  ["array:tensordot"] = "turned ?{axes=summed_axes}",
  ["array:vecdot"] = "mask ?{axis keep=flag}",
  ["linalg.matmul linalg.solve"] = "matrices sides",
  ["linalg.tensordot"] = "matrices matrices ?summed_axes",
  ["linalg.vecdot linalg.cross"] = "sides sides ?axis",
  ["linalg.outer"] = "triple array",
  ["linalg.matrix_transpose linalg.inv linalg.eigh linalg.eigvalsh linalg.svdvals"] = "matrices",
  ["linalg.diagonal"] = "matrices ?{offset=small_exponent}",
  ["linalg.trace"] = "matrices ?{offset=small_exponent type=dtype keep=flag}",
  ["linalg.matrix_power"] = "matrices small_exponent",
  ["linalg.det linalg.slogdet"] = "matrices ?{keep=flag}",
  ["linalg.cholesky"] = "matrices ?{upper=flag}",
  ["linalg.qr"] = "matrices ?{mode=qr_mode}",
  ["linalg.svd"] = "matrices ?{full_matrices=flag}",
  ["linalg.lstsq"] = "matrices sides ?{rtol=tolerance}",
  ["linalg.pinv"] = "matrices ?{rtol=tolerance}",
  ["linalg.matrix_rank"] = "matrices ?{rtol=tolerance keep=flag}",
  ["linalg.vector_norm"] = "sides ?{axis keep=flag ord=norm_order}",
  ["linalg.matrix_norm"] = "matrices ?{keep=flag ord=norm_order}",
}
