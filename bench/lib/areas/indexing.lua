local ROWS = {
  {"assign_range", "`m[{{2, -2}, true}] = e`"},
  {"take_columns", "`m:take(j, 2)`"},
  {"take_along_axis", "a shuffle of each row"},
  {"take_pairs", "`m[{i, j}]`"},
  {"put_columns", "`m[{true, j}] = v`"},
  {"put_pairs", "`m[{i, j}] = v`"},
  {"put_number", "`m[i] = 0`"},
  {"add_columns", "`m:add_at(j, v, 2)`"},
  {"min_at", "into as many places as a row has"},
  {"max_at", "into as many places as there are values"},
  {"filter_rows", "`m[mask]`"},
  {"filter_columns", "`m[{true, mask}]`"},
  {"mask_number", "`m[m:lt(0.5)] = 0`"},
  {"mask_values", "`m[mask] = v`"},
  {"nonzero", "of a vector's mask"},
  {"nonzero_matrix", "of a matrix's mask"},
}

local function add_rows(add, gpu)
  add({n = 1 << 10, width = 32, matrix = true}, ROWS)
  add({n = 1 << (gpu and 24 or 22), width = 2048, matrix = true}, ROWS)
end

return {title = "Indexing", add_rows = add_rows, targets = {
  {"gpu", "indexing", "cupy", faster = 1},
  {"cpu", "indexing@2048x2048", "numpy", faster = 1},
}}
