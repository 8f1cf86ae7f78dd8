-- The speed targets, and whether a run meets them.
local catalog = require "bench.lib.catalog"
local results = require "bench.lib.results"

local targets = {}

local PEERS = "cupy pyopencl"
local COMPILERS = "cupy numpy jax torch"
local MEMORY_BOUND = "arrays/axpy@2^26 arrays/chain@2^26 arrays/distance@2^26"

-- {device, rows, against, ...}: the rows are picked as by ONLY, less those in `except`. Against
-- the fastest of the named libraries, ours is `faster` times as fast, or takes at most `within`
-- times as long. `mean` judges the rows' geometric mean; `row` compares with another row of ours.
local LIST = {
  {"both", "binding/launch round_trip", "c", within = 1.1},
  {"both", "from_table", "pyopencl", faster = 2.5},
  {"both", "to_table", "pyopencl", faster = 2},
  {"gpu", "binding/upload binding/download", "c", faster = 0.9},
  {"gpu", "binding/upload binding/download", "pyopencl", faster = 3},
  {"both", "launches transfers", "c", within = 1.2, except = "launch_staged copy_overlap"},
  {"gpu", "two_queues", "lua", faster = 1.5, row = "one_queue"},
  {"gpu", MEMORY_BOUND, "c", within = 1.1},
  {"gpu", "arrays/axpy@2^26", PEERS, faster = 1.8},
  {"gpu", "arrays/chain@2^26", PEERS, faster = 5},
  {"gpu", "arrays/distance@2^26", PEERS, faster = 3.3},
  {"gpu", "arrays/sum@2^26 dot@2^26 uniform@2^26", PEERS, faster = 1},
  {"gpu", "arrays@2^10", "limit", within = 1.5, except = "cumsum filter sort"},
  {"gpu", "arrays/cumsum@2^26", PEERS, faster = 2},
  {"gpu", "arrays/filter@2^26", PEERS, faster = 3},
  {"gpu", "sort@2^26 cumsum@2^10 filter@2^10 sort@2^10", "cupy", faster = 1},
  {"gpu", "sort@2^26", "pyopencl", faster = 14},
  {"cpu", "axpy@2^24 distance@2^24", "numpy", faster = 2},
  {"cpu", "chain@2^24", "numpy", faster = 4},
  {"cpu", "arrays/sum@2^24 dot@2^24 uniform@2^24", "numpy", faster = 1},
  {"cpu", "arrays@2^24", "pyopencl", faster = 2, except = "cumsum filter sort"},
  {"cpu", "cumsum@2^24 filter@2^24", "numpy", faster = 3},
  {"cpu", "sort@2^24", "numpy", within = 1.3},
  {"cpu", "sort@2^24", "pyopencl", faster = 20},
  {"both", "axes", "limit", faster = 0.8},
  {"gpu", "matmul matmul_transposed", "cupy", faster = 0.8},
  {"gpu", "matvec vecmat thin_product", "limit", faster = 0.9},
  {"cpu", "matmul matmul_transposed matvec vecmat thin_product", "numpy", within = 1.05},
  {"gpu", "sort_rows", "torch", faster = 1.5},
  {"gpu", "put", "cupy", faster = 1},
  {"both", "histogram histogram_skewed add_at add_at_skewed", "cupy numpy", faster = 1},
  {"gpu", "arrays@2^10", PEERS, faster = 2, mean = true},
  {"gpu", "arrays@2^18", PEERS, faster = 2, mean = true},
  {"gpu", "arrays@2^26", PEERS, faster = 2, mean = true},
  {"cpu", "arrays@2^24", "numpy", faster = 2, mean = true},
  {"gpu", "black_scholes kmeans heat algorithms/softmax normalise", "cupy pyopencl numpy",
    faster = 2},
  {"both", "programs", COMPILERS, faster = 2, mean = true},
  {"gpu", "programs", COMPILERS, faster = 1, except = "mlp covariance"},
  {"cpu", "programs", COMPILERS, faster = 0.8},
  {"gpu", "programs", "lua_hand", within = 1.25},
  {"gpu", "gray_scott_small", "4 ms, or 20 µs a step", seconds = 0.004, within = 1},
  {"cpu", "first_programs", "4 s", seconds = 4, within = 1},
  {"both", "array_index array_get", "0.3 µs", seconds = 3e-7, within = 1},
  {"cpu", "kmeans", "numpy", faster = 2},
  {"both", "require", "5 ms", seconds = 0.005, within = 1},
  {"both", "", "pyopencl", faster = 1},
  {"gpu", "types shapes indexing statistics linalg fftshift ifftshift fftfreq rfftfreq", "cupy",
    faster = 2, mean = true},
}

for _, area in ipairs(catalog.areas) do
  table.move(area.targets, 1, #area.targets, #LIST + 1, LIST)
end

local function picked(run, words, except)
  local rows = {}
  for _, row in ipairs(catalog.rows(run.about.kind)) do
    local wanted = words == "" and row.suite ~= "limits" or catalog.picks(words, row)
    if wanted and not catalog.picks(except or "", row) then rows[#rows + 1] = row end
  end
  return rows
end

-- How many times as fast as the fastest of `against` ours is.
function targets.speedup(run, row, against)
  local cells = run.cells[row.id]
  local ours, theirs, whose = results.best(cells, "lua"), results.best(cells, against)
  return ours and theirs and theirs / ours, whose
end

-- The geometric mean of the speed-ups of the picked rows, if all were measured.
function targets.mean(run, words, against)
  local rows, logs = picked(run, words), 0
  for _, row in ipairs(rows) do
    local speedup = targets.speedup(run, row, against)
    if not speedup then return nil end
    logs = logs + math.log(speedup)
  end
  return math.exp(logs / #rows)
end

local function speedup_for(target, run, row)
  if not (target.seconds or target.row) then return targets.speedup(run, row, target[3]) end
  local ours = results.best(run.cells[row.id], "lua")
  local bar = target.seconds or results.best(run.cells[picked(run, target.row)[1].id], "lua")
  return ours and bar and bar / ours
end

local function wording(target, kind)
  local names = {}
  for name in target[3]:gmatch "%S+" do
    if kind == "gpu" or name ~= "cupy" then names[#names + 1] = results.title(name) end
  end
  local against = target.row or target.seconds and target[3] or table.concat(names, ", ")
  if #names > 1 and not target.seconds then against = "the best of " .. against end
  if target[3] == "limit" then against = "the limit" end
  if target.seconds then return "under " .. against end
  if target.within then return ("within %gx of %s"):format(target.within, against) end
  return ("%gx as fast as %s"):format(target.faster, against)
end

local function verdict(target, subject, speedup)
  local figure = speedup and (target.within and 1 / speedup or speedup)
  local met = figure and figure <= (target.within or math.huge) and figure >= (target.faster or 0)
  local seconds = figure and target.seconds and figure * target.seconds
  return {subject = subject, figure = figure, seconds = seconds, met = met or false}
end

-- Whether a library that a target names took no part in the run, so that it cannot be judged.
local function lacks_library(target, run)
  for name in target[3]:gmatch "%S+" do
    local expected = results.title(name) ~= name and (name ~= "cupy" or run.about.kind == "gpu")
    if expected and not run.about[name] then return true end
  end
end

local function judge(target, run)
  local verdicts = {}
  if lacks_library(target, run) then return verdicts end
  if target.mean then
    local mean = targets.mean(run, target[2], target[3])
    return {mean and verdict(target, "mean of " .. target[2], mean)}
  end
  for _, row in ipairs(picked(run, target[2], target.except)) do
    local cells, speedup = run.cells[row.id], speedup_for(target, run, row)
    local broken = false
    for name, cell in pairs(cells or {}) do
      broken = broken or cell.problem and (name == "lua" or target[3]:find(name, 1, true))
    end
    if broken or speedup then
      verdicts[#verdicts + 1] = verdict(target, row.id:match "/(.*)", not broken and speedup)
    end
  end
  return verdicts
end

-- A list of {rows =, wording =, verdicts =}, where each verdict is {subject =, figure =, met =}.
-- One against a fixed time also has `seconds`, and one for a failed workload has no figure.
function targets.judge(run)
  local judged = {}
  for _, target in ipairs(LIST) do
    if target[1] == "both" or target[1] == run.about.kind then
      local rows = target[2] == "" and "everything" or target[2]:gsub("%a+/", ""):gsub(" ", ", ")
      if target.except then rows = rows .. " except " .. target.except:gsub(" ", ", ") end
      judged[#judged + 1] = {
        rows = target.mean and "geometric mean of " .. rows or rows,
        wording = wording(target, run.about.kind),
        verdicts = judge(target, run),
      }
    end
  end
  return judged
end

return targets
