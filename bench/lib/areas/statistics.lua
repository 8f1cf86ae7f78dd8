local LINES = {
  {"nansum", "`x:sum{skip_nan = true}`", passes = 1},
  {"nanmax", "`x:max{skip_nan = true}`", passes = 1},
  {"nanargmin", "`x:argmin{skip_nan = true}`", passes = 1, tolerance = 0},
  {"nanmean", "`x:mean{skip_nan = true}`", passes = 1},
  {"nanstd", "`x:std{skip_nan = true}`", passes = 2},
  {"weighted_mean", "`x:mean{weights = w}`", passes = 2},
  {"count_nonzero", "of floats", passes = 1},
  {"cumprod", "`x:cumprod()`", passes = 2, tolerance = 0.05},
  {"nancumsum", "`x:cumsum{skip_nan = true}`", passes = 2},
  {"cumsum_exclusive", "`exclusive = true`", passes = 2},
  {"cumsum_initial", "`include_initial = true`", passes = 2},
  {"cumsum_segments", "segments of about 100", passes = 2.25},
  {"sort_descending", "`descending = true`"},
  {"unique_values", "1,000 distinct integers"},
  {"unique_counts", "the same"},
  {"unique_inverse", "the same", tolerance = 0.005},
  {"unique_all", "the same"},
  {"searchsorted", "in a line a quarter as long", tolerance = 0.005},
  {"median", "`x:median()`"},
  {"nanmedian", "`skip_nan = true`"},
  {"quantiles", "three of them"},
  {"interp", "between 1,000 points", passes = 2},
  {"histogram_weighted", "256 bins", passes = 2},
}

local function add_rows(add, gpu)
  for _, size in ipairs{{1 << 10, 32}, {1 << (gpu and 24 or 22), 4096}} do
    local n, side = table.unpack(size)
    add({n = n}, LINES)
    add({n = n, width = side, matrix = true}, {{"median_rows", "`m:median(2)`"}})
    add({n = n, width = 16, matrix = true}, {{"cov", "`m:cov(1)`"}})
  end
end

return {
  title = "Sets and statistics",
  add_rows = add_rows,
  targets = {
    {"gpu", "statistics", "cupy", faster = 1},
    {"cpu", "statistics@2^22 statistics@1024x4096 statistics@262144x16", "numpy", faster = 1},
  },
}
