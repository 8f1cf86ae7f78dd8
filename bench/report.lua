-- Prints saved results, or publishes them.
--   report.lua text|markdown|svg FILE...
--   report.lua docs FILE...    also updates bench/results/, docs/performance.md and its chart
local chart = require "bench.lib.chart"
local headline = require "bench.lib.headline"
local results = require "bench.lib.results"
local tables = require "bench.lib.tables"

local PAGE, CHART, PUBLISHED = "docs/performance.md", "docs/performance.svg", "bench/results/%s.%s"

local TITLE = "# Results on a %s\n\n[Performance](../../docs/performance.md) has the method.\n\n"

local function write(path, text)
  local file <close> = assert(io.open(path, "w"))
  assert(file:write(text))
end

local function publish(runs)
  local file <close> = assert(io.open(PAGE))
  local page = file:read "a"
  for _, run in ipairs(runs) do
    local kind = run.about.kind
    local pattern = ("^(.*<!%-%- begin KIND %-%->).-(<!%-%- end KIND .*)$"):gsub("KIND", kind)
    local before, after = page:match(pattern)
    assert(before, PAGE .. " has no markers for the " .. kind .. " figures")
    page = before .. "\n" .. headline(run) .. after
    results.save(run, PUBLISHED:format(kind, "tsv"))
    write(PUBLISHED:format(kind, "md"), TITLE:format(kind:upper()) .. tables.report(run, true))
  end
  write(PAGE, page)
  write(CHART, chart(runs))
end

local format, runs = arg[1], results.merge{table.unpack(arg, 2)}
if #runs == 0 then
  io.stderr:write "no results to report: run `make bench` first\n"
  os.exit(1)
elseif format == "docs" then
  publish(runs)
elseif format == "svg" then
  io.write(chart(runs))
else
  for _, run in ipairs(runs) do print(tables.report(run, format == "markdown")) end
end
