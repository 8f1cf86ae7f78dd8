local PRODUCTS = "stack_3 stack_16 stack_64 stack_256 stack_vectors complex_matmul int_matmul "
  .. "tensordot vecdot vector_norm row_norms matrix_norms cross outer traces diagonals matrix_power"

local FACTORISATIONS = {
  {"det", "of 1 or more matrices"}, {"slogdet", "its logarithm"}, {"inv", "the inverse"},
  {"solve", "for one vector"}, {"cholesky", "the lower factor"}, {"qr", "both factors"},
  {"eigvalsh", "the eigenvalues"}, {"eigh", "with the vectors"}, {"svdvals", "the singular values"},
  {"svd", "with the vectors"}, {"pinv", "the pseudo-inverse"}, {"matrix_rank", "by the values"},
}

local function add_products(add, n)
  local side = math.tointeger(math.sqrt(n))
  add({n = n}, {
    {"stack_3", "`a:matmul(b)`, stacks of 3x3", width = 3, passes = 3},
    {"stack_16", "of 16x16", width = 16, passes = 3},
    {"stack_64", "of 64x64", width = 64},
    {"stack_vectors", "of 4x4 and 4x1", width = 4, passes = 1.5},
    {"vecdot", "of rows of 64", width = 64, passes = 2},
    {"vector_norm", "of all", passes = 1},
    {"row_norms", "of rows of 64", width = 64, passes = 1},
    {"matrix_norms", "the 1-norms of 16x16", width = 16, passes = 1},
    {"cross", "of rows", passes = 3},
    {"outer", "of two vectors", width = side, passes = 1},
    {"traces", "of 4x4", width = 4},
    {"diagonals", "of 4x4, copied", width = 4},
    {"matrix_power", "the fifth, of 4x4", width = 4},
  })
end

local function add_rows(add, gpu)
  add_products(add, 1 << 12)
  add_products(add, 1 << (gpu and 24 or 22))
  add({n = 1 << (gpu and 24 or 22)}, {{"stack_256", "of 256x256", width = 256}})
  for _, side in ipairs{64, gpu and 2048 or 512} do
    add({n = side * side, width = side, matrix = true}, {
      {"complex_matmul", "`a:matmul(b)` of `\"cfloat\"`"}, {"int_matmul", "the same of `\"int\"`"},
      {"tensordot", "over the first and last of three axes"},
    })
  end
  if gpu then return end
  for _, size in ipairs{{1, 4}, {1, 64}, {1, 512}, {16384, 4}, {256, 32}} do
    local count, side = table.unpack(size)
    local label = (count > 1 and count .. "x" or "") .. side .. "x" .. side
    add({n = count * side * side, width = side, type = "double", label = label}, FACTORISATIONS)
  end
  for _, size in ipairs{{100, 4}, {20000, 64}} do
    add({n = size[1] * size[2], width = size[2], type = "double", matrix = true},
      {{"lstsq", "for one vector"}})
  end
end

local names = {"lstsq"}
for i, row in ipairs(FACTORISATIONS) do names[i + 1] = row[1] end

return {
  title = "Linear algebra",
  add_rows = add_rows,
  targets = {
    {"cpu", table.concat(names, " "), "numpy", within = 1.2},
    {"cpu", PRODUCTS, "numpy", faster = 1, except = "linalg@2^12 linalg@64x64"},
    {"gpu", PRODUCTS, "cupy", faster = 1},
  },
}
