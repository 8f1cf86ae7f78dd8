-- A run as tables, for a terminal or in Markdown.
local catalog = require "bench.lib.catalog"
local results = require "bench.lib.results"
local targets = require "bench.lib.targets"

local tables = {}

local function digits(x)
  return (x >= 99.95 and "%.0f" or x >= 9.995 and "%.1f" or "%.2f"):format(x)
end

function tables.ratio(x) return digits(x) .. "x" end

local function duration(seconds)
  for _, unit in ipairs{{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}} do
    if seconds >= unit[1] then return digits(seconds / unit[1]) .. " " .. unit[2] end
  end
  return digits(seconds * 1e9) .. " ns"
end

local function cell_text(run, row, name)
  local cell = run.cells[row.id][name]
  if not cell then return "" end
  if cell.problem then return cell.seconds and "differs" or "failed" end
  local speedup = name ~= "lua" and targets.speedup(run, row, name)
  return duration(cell.seconds) .. (speedup and " (" .. tables.ratio(speedup) .. ")" or "")
end

local function limit_text(run, row)
  local share, copy = targets.speedup(run, row, "limit"), results.best(run.cells[row.id], "c")
  if share then return ("%.0f%%"):format(100 * share) end
  if row.suite ~= "limits" or not copy or row.n < 1 << 24 or row.name == "spin" then return "" end
  return digits(row.n * (row.name:find "copy" and 8 or 4) / copy / 1e9) .. " GB/s"
end

local function suite_table(run, suite, markdown)
  local lines = {{"Workload", "Input", markdown and "What" or ""}}
  for _, library in ipairs(results.libraries) do table.insert(lines[1], library.title) end
  table.insert(lines[1], suite.name == "limits" and "Rate" or "Of limit")
  for _, row in ipairs(catalog.rows(run.about.kind)) do
    if row.suite == suite.name and run.cells[row.id] then
      local line = {row.name, row.input or "", markdown and row.about or ""}
      for _, library in ipairs(results.libraries) do
        line[#line + 1] = cell_text(run, row, library.name)
      end
      line[#line + 1] = limit_text(run, row)
      lines[#lines + 1] = line
    end
  end
  local inputs = {suite.name == "programs" and "" or nil}
  for i, n in ipairs(suite.name == "arrays" and catalog.lengths(run.about.kind) or {}) do
    inputs[i] = ("2^%.0f"):format(math.log(n, 2))
  end
  for _, input in ipairs(inputs) do
    local line, rows = {"geometric mean", input, ""}, suite.name .. "@" .. input
    for _, library in ipairs(results.libraries) do
      local mean = library.name ~= "lua" and targets.mean(run, rows, library.name)
      line[#line + 1] = mean and tables.ratio(mean) or ""
    end
    if table.concat(line, "", 3) ~= "" then lines[#lines + 1] = line end
  end
  return lines
end

-- A few verdicts are all shown; of many, only the misses.
local function figures(verdicts)
  local shown, missed = {}, 0
  for _, verdict in ipairs(verdicts) do
    local figure = verdict.figure and tables.ratio(verdict.figure) or "failed"
    if verdict.seconds then figure = duration(verdict.seconds) end
    if not verdict.met then missed = missed + 1 end
    if #verdicts <= 6 or not verdict.met then
      shown[#shown + 1] = verdict.subject .. " " .. figure
    end
  end
  if #verdicts == 0 then return "not measured", "" end
  local count = (" (%d of %d)"):format(missed > 0 and missed or #verdicts, #verdicts)
  local word = missed > 0 and "MISSED" or "met"
  return #verdicts > 1 and word .. count or word, table.concat(shown, ", ")
end

local function target_table(run, markdown)
  local lines = {{"Verdict", "Target", "Workloads", "Measured"}}
  for _, target in ipairs(targets.judge(run)) do
    local verdict, measured = figures(target.verdicts)
    if markdown then
      verdict = verdict:gsub("MISSED", "**missed**")
      lines[#lines + 1] = {verdict, target.wording, target.rows, measured}
    elseif #target.verdicts > 0 then
      lines[#lines + 1] = {verdict, target.wording, "", measured}
    end
  end
  return lines
end

local function problem_table(run)
  local lines = {{"Workload", "Library", "Problem"}}
  for _, row in ipairs(catalog.rows(run.about.kind)) do
    for _, library in ipairs(results.libraries) do
      local cell = run.cells[row.id] and run.cells[row.id][library.name]
      if cell and cell.problem then lines[#lines + 1] = {row.id, library.title, cell.problem} end
    end
  end
  return lines
end

local function width_of(text) return utf8.len(text) or #text end

-- Leaves out the columns that are empty below the heading.
local function render(lines, markdown)
  local columns, out = {}, {}
  for i in ipairs(lines[1]) do
    local width = 0
    for j = 2, #lines do width = math.max(width, width_of(lines[j][i] or "")) end
    if width > 0 then columns[#columns + 1] = {i, math.max(width, width_of(lines[1][i]))} end
  end
  for j, line in ipairs(lines) do
    local cells = {}
    for k, column in ipairs(columns) do
      local text = line[column[1]] or ""
      cells[k] = markdown and text:gsub("|", "\\|") or text .. (" "):rep(column[2] - width_of(text))
    end
    out[#out + 1] = markdown and "| " .. table.concat(cells, " | ") .. " |"
      or table.concat(cells, "  "):gsub(" +$", "")
    if markdown and j == 1 then out[2] = ("|---"):rep(#columns) .. "|" end
  end
  return table.concat(out, "\n")
end

function tables.hardware(about)
  local versions = {}
  for _, library in ipairs(results.libraries) do
    if not library.name:find "_hand" then versions[#versions + 1] = about[library.name] end
  end
  return ("%s, through %s.\nHost: %s.\n%s."):format(about.device, about.driver, about.host,
    table.concat(versions, ", "))
end

function tables.report(run, markdown)
  local parts = {tables.hardware(run.about)}
  local function section(title, lines)
    if #lines == 1 then return end
    parts[#parts + 1] = (markdown and "## " .. title .. "\n" or title) .. "\n"
      .. render(lines, markdown)
  end
  if markdown then section("Targets", target_table(run, true)) end
  for _, suite in ipairs(catalog.suites) do
    section(suite.title, suite_table(run, suite, markdown))
  end
  if not markdown then section("Targets", target_table(run)) end
  section("Problems", problem_table(run))
  return table.concat(parts, "\n\n") .. "\n"
end

return tables
