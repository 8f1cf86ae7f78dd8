-- A run in a few lines: geometric means against the fastest peer of each row, and the losses.
local catalog = require "bench.lib.catalog"
local results = require "bench.lib.results"
local tables = require "bench.lib.tables"
local targets = require "bench.lib.targets"

local LOSSES, LEVEL = 10, 0.9

local function groups(kind)
  local list = {{"Whole programs", "programs"}}
  for _, n in ipairs(catalog.lengths(kind)) do
    local length = ("2^%.0f"):format(math.log(n, 2))
    list[#list + 1] = {("Array basics, %s elements"):format(length), "arrays@" .. length}
  end
  for _, suite in ipairs(catalog.suites) do
    if not ("limits programs arrays startup"):find(suite.name) then
      list[#list + 1] = {suite.title, suite.name}
    end
  end
  return list
end

-- The picked rows that have a peer, slowest first.
local function ranked(run, words)
  local list = {}
  for _, row in ipairs(catalog.rows(run.about.kind)) do
    local speedup, whose = targets.speedup(run, row, results.PEERS)
    if speedup and (not words or catalog.picks(words, row)) then
      list[#list + 1] = {name = row.name, speedup = speedup, peer = results.title(whose)}
    end
  end
  table.sort(list, function(a, b) return a.speedup < b.speedup end)
  return list
end

local function figure(entry)
  return ("`%s` %s %s"):format(entry.name, tables.ratio(entry.speedup), entry.peer)
end

return function(run)
  local lines = {tables.hardware(run.about), "",
    "| Workloads | Rows | Against the fastest peer | Worst | Best |", "|---|---|---|---|---|"}
  for _, group in ipairs(groups(run.about.kind)) do
    local list, logs = ranked(run, group[2]), 0
    for _, entry in ipairs(list) do logs = logs + math.log(entry.speedup) end
    lines[#lines + 1] = list[1] and ("| %s | %d | %s | %s | %s |"):format(group[1], #list,
      tables.ratio(math.exp(logs / #list)), figure(list[1]), figure(list[#list]))
  end
  local losses = {}
  for _, entry in ipairs(ranked(run, "programs algorithms")) do
    if entry.speedup < LEVEL and #losses < LOSSES then losses[#losses + 1] = figure(entry) end
  end
  if losses[1] then
    lines[#lines + 1] = ("\nPrograms and algorithms below %gx: %s.")
      :format(LEVEL, table.concat(losses, ", "))
  end
  return table.concat(lines, "\n") .. "\n"
end
