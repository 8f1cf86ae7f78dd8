-- What is timed. A row names a workload that each language implements, and describes its input:
--   n, width, type  the number of elements, the columns of a matrix, and the element type
--   passes          how often the input's bytes must cross memory, for the physical limit
--   limit           the row of the "limits" suite that bounds it; `passes` may raise that
--   tolerance       how far results may differ, as a share of the largest (default 0.002)
--   balanced        `width` is set so that computing takes as long as uploading
--   fresh           times a new process: to "load", or to a result with a "cold" or "warm" cache
--   numpy           NumPy takes part even beside a GPU
local catalog = {}

catalog.suites = {
  {name = "limits", title = "Physical limits"},
  {name = "binding", title = "Binding"},
  {name = "launches", title = "Launches"},
  {name = "transfers", title = "Transfers"},
  {name = "objects", title = "Objects and properties"},
  {name = "arrays", title = "Arrays"},
  {name = "axes", title = "Updates, axes and broadcasts"},
  {name = "untuned", title = "Other lengths, types and views"},
  {name = "algorithms", title = "Algorithms"},
  {name = "programs", title = "Whole programs"},
  {name = "startup", title = "Start-up"},
}

-- An area of the array functions is a suite, whose rows and targets stand in a file of its own.
catalog.areas = {}
for i, name in ipairs{"types", "shapes", "indexing", "statistics", "linalg", "fft"} do
  catalog.areas[i] = require("bench.lib.areas." .. name)
  catalog.areas[i].name = name
  table.insert(catalog.suites, #catalog.suites - 1, catalog.areas[i])
end

catalog.type_bytes = {float = 4, double = 8, uchar = 1, uint = 4, half = 2}

-- Lengths of the nine array workloads.
function catalog.lengths(kind) return {1 << 10, 1 << 18, 1 << (kind == "gpu" and 26 or 24)} end

local function length_text(n)
  local log = math.floor(math.log(n + 1, 2) + 0.5)
  local rest = n - (1 << log)
  if n < 1024 or math.abs(rest) > 9 then return tostring(n) end
  return ("2^%d%s"):format(log, rest == 0 and "" or ("%+d"):format(rest))
end

local function describe(row)
  local text = row.matrix and ("%dx%d"):format(row.n // row.width, row.width) or length_text(row.n)
  return row.label or row.n > 0 and text .. (row.type == "float" and "" or "," .. row.type) or nil
end

local function add_binding(add, gpu)
  local bulk, chunk = 1 << 24, 1 << (gpu and 22 or 18)
  add("limits", {n = 64}, {{"launch", "one tiny kernel"}, {"launch_read", "the same, and a read"}})
  add("limits", {n = bulk}, {{"upload", "from page-locked memory"}, {"download", "back to it"}})
  add("limits", {n = catalog.lengths(gpu and "gpu")[3]}, {
    {"copy", "`clEnqueueCopyBuffer`"}, {"copy_kernel", "a copy by a kernel"},
    {"spin", "fused multiply-adds", n = chunk, width = gpu and 1024 or 16},
  })
  add("binding", {}, {
    {"launch", "`kernel(64, a, x, y, n)`", n = 64, limit = "launch"},
    {"round_trip", "write, launch, read", n = 64},
    {"upload", "`buffer:write(host)`", n = bulk, limit = "upload"},
    {"download", "`buffer:read_into(host)`", n = bulk, limit = "download"},
    {"from_table", "`buffer:write(table)`", n = 1 << 20},
    {"to_table", "`buffer:read()`", n = 1 << 20},
  })
  add("launches", {n = 64, limit = "launch"}, {
    {"launch_event", "`kernel:enqueue`"},
    {"launch_wait", "`kernel:run`", limit = false},
    {"launch_bound", "`kernel:bind`"},
    {"launch_after", "`after =` the launch before"},
    {"launch_2d", "2-D, with group and offset"},
    {"launch_padded", "`pad = true`"},
    {"launch_local", "local memory"},
    {"launch_struct", "a struct by value"},
    {"launch_range", "an aligned range", n = 512},
    {"launch_staged", "a misaligned range", n = 512},
    {"launch_image", "an image and a sampler", width = 4},
    {"launch_svm", "shared virtual memory"},
    {"launch_queues", "dependent, on alternating queues"},
    {"launch_unordered", "dependent, on an out-of-order queue"},
  })
  add("transfers", {n = 1 << 22, width = 1024}, {
    {"enqueue_write", "queued", n = 64}, {"enqueue_read", "queued", n = 64},
    {"write_string", "from a string"}, {"read_string", "to a new string"},
    {"write_range", "at an odd offset", limit = "upload"},
    {"read_range", "at an odd offset", limit = "download"},
    {"fill", "`buffer:fill`", passes = 1}, {"copy", "`buffer:copy_to`", passes = 2},
    {"copy_overlap", "onto itself, shifted", passes = 2},
    {"write_rect", "a quarter", width = 2048}, {"read_rect", "a quarter", width = 2048},
    {"copy_rect", "a quarter", width = 2048},
    {"map_read", "map, read one, unmap"}, {"map_update", "map, write one, unmap"},
    {"migrate", "to the host and back"},
    {"image_write", "RGBA floats", limit = "upload"},
    {"image_read", "RGBA floats", limit = "download"},
    {"image_fill", "RGBA floats", passes = 1}, {"image_copy", "RGBA floats", passes = 2},
    {"image_to_buffer", "RGBA floats", passes = 2}, {"buffer_to_image", "RGBA floats", passes = 2},
    {"svm_write", "shared memory", limit = "upload"},
    {"svm_read", "shared memory", limit = "download"},
    {"svm_fill", "shared memory", passes = 1}, {"svm_copy", "shared memory", passes = 2},
    {"from_structs", "a table of structs", n = 1 << 14},
    {"to_structs", "to a table of structs", n = 1 << 14},
  })
  add("transfers", {n = 16 * chunk, balanced = true}, {
    {"one_queue", "upload, compute, download 16 chunks"}, {"two_queues", "the same on two queues"},
  })
  add("objects", {n = 0}, {
    {"device_property", "`device.max_compute_units`"},
    {"buffer_property", "`buffer.byte_size`", n = 64},
    {"event_status", "`event.status`"},
    {"host_get", "`h[i]`", n = 64}, {"host_set", "`h[i] = v`", n = 64},
    {"host_set_lane", "`h[i][j] = v`, in a `float4`", n = 64},
    {"array_index", "`x[i]`, of an array", n = 1 << 20},
    {"array_get", "`m:get(i, j)`, by columns", n = 1 << 20, width = 1024},
    {"array_row_index", "`m[i][j]`", n = 1 << 20, width = 1024},
    {"array_slice", "`m:slice`", n = 1 << 20, width = 1024},
    {"array_operator", "`x + y`, not evaluated", n = 64},
    {"keep_array", "`array.new` of three numbers, kept"},
    {"dispatch", "`event:on_complete` and `cl.dispatch`"},
    {"with", "`cl.with`"}, {"use", "`cl.use`"},
    {"marker_wait", "`queue:marker():wait()`"}, {"gate", "`cl.user_event():complete()`"},
    {"create_buffer", "`cl.buffer`, not filled", n = 1024}, {"create_host", "`cl.host`", n = 1024},
    {"create_range", "`buffer:sub`", n = 512},
    {"create_queue", "`cl.queue`"}, {"create_sampler", "`cl.sampler`"},
    {"build_program", "`cl.program`, cached by the driver"}, {"load_program", "`cl.load_program`"},
    {"build_headers", "`cl.program` with a header from memory"},
  })
end

local NINE = {
  {"axpy", "`a * x + y`", passes = 3},
  {"chain", "`sqrt(x*x + y*y) * exp(-z) + a`", passes = 4},
  {"sum", "`x:sum()`", passes = 1, limit = "launch_read"},
  {"dot", "`x:dot(y)`", passes = 2, limit = "launch_read"},
  {"distance", "the sum of `(x - y)^2`", passes = 2, limit = "launch_read"},
  {"cumsum", "`x:cumsum()`", passes = 2},
  {"filter", "keep `x > 0.5`", passes = 1.5, limit = "launch_read"},
  {"uniform", "`array.uniform`", passes = 1, tolerance = 0.15},
  {"sort", "`keys:sort()`", passes = 2, type = "uint"},
}

local function add_arrays(add, gpu)
  local lengths = catalog.lengths(gpu and "gpu")
  local large = lengths[3]
  local side = math.tointeger(math.sqrt(large))
  for _, n in ipairs(lengths) do add("arrays", {n = n}, NINE) end
  add("axes", {n = large}, {{"assign", "`x:assign(x + dt * v)`", passes = 3}})
  add("axes", {n = large, width = side, matrix = true}, {
    {"pad", "`m:pad(1, {mode = \"wrap\"})`", passes = 2},
    {"extremes", "`array.eval(m:min(1), m:max(1))`", passes = 1},
  })
  for _, shape in ipairs{{"axes", side}, {"untuned", 3}, {"untuned", large // 4 + 1}} do
    local suite, width = table.unpack(shape)
    local rows = (large + width // 2) // width
    add(suite, {n = rows * width, width = width, matrix = true}, {
      {"row_sums", "`m:sum(2)`", passes = 1 + 1 / width},
      {"column_sums", "`m:sum(1)`", passes = 1 + 1 / rows, tolerance = 0.02},
      {"add_row", "`m + row`", passes = 2 + 1 / rows},
      {"add_column", "`m + column`", passes = 2 + 1 / width},
    })
  end
  local axpy, _, sum, _, distance, cumsum, filter, _, sort = table.unpack(NINE)
  add("untuned", {n = large // 2 + 3}, {axpy, distance, cumsum, filter})
  add("untuned", {n = 1000003}, {axpy, sum, cumsum, sort})
  add("untuned", {n = large // 2 - 1, type = "double"}, {axpy, distance, cumsum})
  add("untuned", {n = large + 1, type = "uchar"}, {
    {"mix_bytes", "two masks and an or", passes = 3}, sum,
  })
  add("untuned", {n = large}, {
    {"count", "`x:gt(0.5):sum()`", passes = 1},
    {"differences", "two views, one element apart", passes = 2},
    {"strided", "odd elements times even ones", passes = 1.5},
    {"add_transpose", "`m + m:transpose()`", passes = 2, width = side, matrix = true},
  })
  local order = gpu and 4096 or 512
  add("algorithms", {n = order * order, width = order, matrix = true}, {
    {"matmul", "`a:matmul(b)`"}, {"matmul_transposed", "`a:transpose():matmul(b)`"},
    {"matvec", "`m:matmul(v)`", passes = 1, n = large, width = side},
    {"vecmat", "`v:matmul(m)`", passes = 1, n = large, width = side},
    {"thin_product", "a matrix times three columns", passes = 1, n = large, width = side},
  })
  add("algorithms", {n = 1 << 24, width = 256, numpy = true}, {
    {"histogram", "256 bins", passes = 1}, {"histogram_skewed", "half in one bin", passes = 1},
    {"add_at", "4096 slots", passes = 2, width = 4096},
    {"add_at_skewed", "a third in one slot", passes = 2, width = 4096},
  })
  add("algorithms", {n = large // 4}, {
    {"max", "`x:max()`", passes = 1}, {"argmax", "`x:argmax()`", passes = 1, tolerance = 0},
    {"variance", "`x:var()`", passes = 1},
    {"angle", "`y:atan(x)`", passes = 3}, {"log_base", "`(x + 1):log(3)`", passes = 2},
    {"normal", "`array.normal`", passes = 1, tolerance = 0.01},
    {"take", "random positions", passes = 3}, {"put", "reversed positions", passes = 3},
    {"put_column", "one element of a strided view", width = 4, matrix = true},
    {"cube", "`x ^ 3`", passes = 2, type = "double"},
    {"power", "`x ^ 1.7`", passes = 2, type = "double"},
    {"concat", "two arrays", passes = 4},
    {"sort_floats", "`x:sort()`", passes = 2},
    {"argsort", "stable", passes = 2, n = large // 16},
    {"save_load", "through a `.npy` file", n = 1 << 22},
  })
  add("algorithms", {n = large, width = side, matrix = true}, {
    {"sort_rows", "`m:sort()`", passes = 2, n = large // 4, width = 4096},
    {"black_scholes", "call prices", passes = 4, n = large // 4, matrix = false},
    {"kmeans", "16 clusters, 4 steps", n = 8 << (gpu and 19 or 17), width = 8, numpy = true},
    {"heat", "10 steps of a 5-point stencil", passes = 20, n = large // 4, width = side // 2},
    {"softmax", "of each row", passes = 2, width = 1000, n = large // 4000 * 1000},
    {"normalise", "`(m - m:mean(1)) / m:std(1)`", passes = 3, width = 1024},
  })
  add("startup", {n = 0}, {{"require", "a process that only loads the library", fresh = "load"}})
  for _, first in ipairs{{"first_kernel", "a kernel's"}, {"first_array", "an expression's"}} do
    for _, cache in ipairs{"cold", "warm"} do
      add("startup", {n = 3, fresh = cache, label = cache},
        {{first[1], "from process start to " .. first[2] .. " result"}})
    end
  end
end

-- {name, what, rows, columns}. A CPU has a sixteenth of the work, except in the `small` ones.
local FIRST_PROGRAMS = {
  {"softmax", "of each row", 16384, 4096},
  {"softmax_short", "of each row", 1 << 20, 64},
  {"nbody", "the forces between all pairs", 8192, 8192, square = true},
  {"nearest", "the least distance to 256 centres", 1 << 17, 16},
  {"jacobi", "20 steps of a 5-point stencil", 4096, 4096},
  {"gray_scott_small", "200 steps of reaction and diffusion", 256, 256, small = true},
  {"adam", "5 steps of the optimiser", 1 << 25, 1},
  {"logistic", "10 steps of gradient descent", 1 << 20, 64},
  {"conjugate_gradient", "50 steps on a grid", 1024, 1024},
  {"mlp", "two dense layers", 8192, 1024},
  {"blur", "7 by 7 weights", 4096, 4096},
  {"summary", "four statistics of each column", 16384, 4096},
  {"lookup", "sums of 8 rows of a table", 1 << 18, 64},
}
local MORE_PROGRAMS = {
  {"arc_distance", "between points on a sphere", 1 << 24, 1},
  {"atax", "a matrix times a vector, and back", 10000, 6000},
  {"gemver", "a rank-2 update and two products", 6000, 6000, square = true},
  {"covariance", "of the columns", 20000, 1200},
  {"fdtd", "20 steps of three coupled fields", 2000, 2600},
  {"heat_3d", "20 steps of a 7-point stencil", 400, 150},
  {"hdiff", "horizontal diffusion with flux limits", 384, 160, quarter = true},
  {"floyd_warshall", "100 steps of shortest paths", 2800, 2800, square = true},
  {"mandelbrot", "40 masked steps", 2000, 2000},
  {"cavity_flow", "5 steps, with 10 of pressure each", 201, 201, small = true},
  {"convolution", "3 by 3, from 3 channels to 16", 32, 226},
  {"radial_means", "masked means in rings", 400, 400000},
}

local function add_programs(add, gpu)
  for _, list in ipairs{FIRST_PROGRAMS, MORE_PROGRAMS} do
    for _, program in ipairs(list) do
      local name, about, rows, width = table.unpack(program)
      if not (gpu or program.small) then
        rows = rows // ((program.square or program.quarter) and 4 or 16)
        width = program.square and rows or width
      end
      add("programs", {n = rows * width, width = width, matrix = width > 1},
        {{name, about, first = list == FIRST_PROGRAMS}})
    end
  end
  add("startup", {n = 1, fresh = "cold", label = "cold"},
    {{"first_programs", "from process start to one run of each of the first 13"}})
end

-- All rows for a "gpu" or a "cpu", in the order of the suites.
function catalog.rows(kind)
  local by_suite, rows = {}, {}
  for _, suite in ipairs(catalog.suites) do by_suite[suite.name] = {} end
  local function add(suite, shared, list)
    for _, own in ipairs(list) do
      local row = {suite = suite, name = own[1], about = own[2], width = 1, type = "float"}
      for key, value in pairs(shared) do row[key] = value end
      for key, value in pairs(own) do row[key] = value end
      row.input = describe(row)
      row.id = suite .. "/" .. row.name .. (row.input and "@" .. row.input or "")
      table.insert(by_suite[suite], row)
    end
  end
  add_binding(add, kind == "gpu")
  add_arrays(add, kind == "gpu")
  for _, area in ipairs(catalog.areas) do
    area.add_rows(function(...) add(area.name, ...) end, kind == "gpu")
    for _, row in ipairs(by_suite[area.name]) do row.area = area end
  end
  add_programs(add, kind == "gpu")
  for _, suite in ipairs(catalog.suites) do
    table.move(by_suite[suite.name], 1, #by_suite[suite.name], #rows + 1, rows)
  end
  return rows
end

-- Whether any word of a list like "binding axpy untuned/sum chain@2^10 arrays@2^18" picks the row.
function catalog.picks(words, row)
  for word in words:gmatch "%S+" do
    local name, input = word:match "^([^@]*)@?(.*)$"
    local named = name == row.suite or name == row.name or name == row.suite .. "/" .. row.name
    local sized = input == "" or input == row.input or input == (row.input or ""):match "[^,]*"
    if named and sized then return true end
  end
  return false
end

return catalog
