local ROWS = {
  {"eye", "`array.eye`", passes = 1},
  {"like", "`zeros_like`, `ones_like` and `full_like`, added", passes = 1},
  {"tril", "`m:tril()`", passes = 2},
  {"triu", "`m:triu{k = 1}`", passes = 2},
  {"stack_first", "two matrices, along a first axis", passes = 4},
  {"stack_last", "three matrices, along a last axis", passes = 6},
  {"tile", "`m:tile{2, 2}`", passes = 5},
  {"rep", "each element three times", passes = 4},
  {"rep_counts", "each row by its own count", passes = 2},
  {"roll", "along both axes", passes = 2},
  {"roll_stencil", "a periodic Laplacian", passes = 2},
  {"meshgrid", "`x * x + y * y` of a grid", passes = 1},
  {"diff", "`m:diff()`", passes = 2},
  {"diff_twice", "`m:diff{axis = 1, n = 2}`", passes = 2},
  {"flip", "`m:flip() + m`", passes = 3},
  {"moveaxis", "with `expand_dims` and `squeeze`, copied", passes = 2},
  {"broadcast", "`broadcast_to` and `broadcast_arrays`, added", passes = 2},
  {"unstack", "the sum of four parts", passes = 1.25},
}

return {
  title = "Shapes and structure",
  add_rows = function(add, gpu)
    for _, side in ipairs{32, gpu and 4096 or 2048} do
      add({n = side * side, width = side, matrix = true}, ROWS)
    end
  end,
  targets = {
    {"gpu", "shapes", "cupy", faster = 1},
    {"cpu", "shapes@2048x2048", "numpy", faster = 1},
  },
}
