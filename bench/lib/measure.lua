-- Times one row in several workers. They take turns, so that a drifting machine affects all alike.
local cl = require "opencl"
local Worker = require "bench.lib.worker"

local measure = {}

-- Of two middle values it takes the lower, since noise only ever adds time.
local function median(list)
  table.sort(list)
  return list[(#list + 1) // 2]
end

function measure.request(row)
  return ("prepare %s %d %d %s"):format(row.name, row.n, row.width, row.type)
end

local function numbers(text)
  local list = {}
  for word in text:gmatch "%S+" do list[#list + 1] = tonumber(word) or 0 / 0 end
  return list
end

-- Results are a length and samples. Says how they differ, if they do.
local function difference(ours, theirs, tolerance)
  if ours[1] ~= theirs[1] then return ("%s values, not %s"):format(theirs[1], ours[1]) end
  local scale = 0
  for i = 2, #ours do scale = math.max(scale, math.abs(ours[i])) end
  for i = 2, #ours do
    local close = math.abs(ours[i] - theirs[i]) <= tolerance * scale
    if not close then return ("sample %d is %g, not %g"):format(i - 1, theirs[i], ours[i]) end
  end
end

-- Compares each result with the first one, which is ours unless ours failed.
local function compare(row, workers, cells)
  local first, tolerance = nil, row.tolerance or 0.002
  for _, worker in ipairs(workers) do
    local cell = cells[worker.name]
    first = first or cell.result and worker.name
    local differs = cell.result and difference(cells[first].result, cell.result, tolerance)
    if differs then cell.problem = ("differs from %s: %s"):format(first, differs) end
  end
  return cells
end

local function seconds_for(worker, count)
  local reply, problem = worker:ask("time " .. count)
  return tonumber(reply) or error{problem = problem}
end

-- Whenever a round proves too short, the cell starts again with more steps in each. Slow steps get
-- fewer rounds: three, so that the median drops an outlier, unless they take seconds.
local function take_turn(worker, cell, settings)
  if cell.spent > settings.cell_seconds * (#cell.times < 3 and 6 or 1) then return end
  if cell.count > 4 then seconds_for(worker, 1) end -- wakes the device after the others' turns
  local seconds = seconds_for(worker, cell.count)
  while seconds < settings.round_seconds / (#cell.times == 0 and 2 or 8) do
    local scale = math.min(100, settings.round_seconds / seconds)
    cell.count, cell.times = math.ceil(cell.count * scale), {}
    seconds = seconds_for(worker, cell.count)
  end
  table.insert(cell.times, seconds / cell.count)
  cell.seconds, cell.spent = median(cell.times), cell.spent + seconds
end

-- Gives {seconds =, problem =} by worker name. A `standing` worker keeps the workload that it has.
function measure.warm(row, workers, settings)
  local cells = {}
  for _, worker in ipairs(workers) do
    if not worker.standing then worker:send(measure.request(row)) end
  end
  for _, worker in ipairs(workers) do
    local reply, problem
    if not worker.standing then reply, problem = worker:receive(true) end
    cells[worker.name] = {
      result = reply and numbers(reply), problem = problem, count = 1, times = {}, spent = 0,
    }
  end
  for _ = 1, settings.rounds do
    for _, worker in ipairs(workers) do
      local cell = cells[worker.name]
      if not cell.problem then
        local ok, failure = pcall(take_turn, worker, cell, settings)
        if type(failure) == "string" then error(failure, 0) end -- Ctrl-C, not a worker's failure
        if not ok then cells[worker.name] = failure end
      end
    end
  end
  return compare(row, workers, cells)
end

local CACHES = {"XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR"}

local function first_result(row, worker, cache)
  local prefix = ""
  for _, name in ipairs(CACHES) do prefix = ("%s%s=%s "):format(prefix, name, cache) end
  local fresh, start = Worker.new(worker.name, prefix .. worker.command), cl.clock()
  local reply, problem = fresh:ask(measure.request(row), true)
  local seconds = cl.clock() - start
  fresh:stop()
  return {seconds = reply and seconds, result = reply and numbers(reply), problem = problem}
end

local function load_time(worker, settings)
  local times, begun = {}, cl.clock()
  repeat
    local start = cl.clock()
    if not os.execute(worker.load) then return {problem = "loading failed"} end
    times[#times + 1] = cl.clock() - start
  until #times == 21 or cl.clock() - begun > settings.cell_seconds
  return {seconds = median(times)}
end

-- The same for a row that starts a process. A cold start fills the cache for the warm one.
local pairs_of_starts = {}
function measure.fresh(row, workers, settings)
  local cells = {}
  for _, worker in ipairs(workers) do
    local key = row.name .. " " .. worker.name
    if row.fresh ~= "load" and not pairs_of_starts[key] then
      local cache = Worker.quote(Worker.output "mktemp -d")
      local cold = first_result(row, worker, cache)
      pairs_of_starts[key] = {cold = cold, warm = first_result(row, worker, cache)}
      os.execute("rm -r " .. cache)
    end
    cells[worker.name] = row.fresh == "load" and load_time(worker, settings)
      or pairs_of_starts[key][row.fresh]
  end
  return compare(row, workers, cells)
end

return measure
