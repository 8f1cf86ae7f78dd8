-- The chart: each whole program against its fastest peer, a panel for each device, on a log axis.
local catalog = require "bench.lib.catalog"
local results = require "bench.lib.results"
local tables = require "bench.lib.tables"
local targets = require "bench.lib.targets"

local PANEL, LINE, TOP, BOTTOM = 450, 20, 62, 34
local EVEN_AT, PER_DOUBLING, LOWEST, HIGHEST = 215, 32, -2, 4
local WIN, LOSS = "#2a6fb0", "#d1661a"

local function text(x, y, anchor, content, style)
  local escaped = content:gsub("[<&]", {["<"] = "&lt;", ["&"] = "&amp;"})
  return ('<text x="%.0f" y="%.0f" text-anchor="%s"%s>%s</text>')
    :format(x, y, anchor, style and " " .. style or "", escaped)
end

local function bars(run)
  local list = {}
  for _, row in ipairs(catalog.rows(run.about.kind)) do
    local speedup, whose = targets.speedup(run, row, results.PEERS)
    if speedup and row.suite == "programs" then
      list[#list + 1] = {label = row.name, speedup = speedup, peer = results.title(whose)}
    end
  end
  return list
end

local function panel(out, left, title, list)
  local even, foot = left + EVEN_AT, TOP + #list * LINE
  out[#out + 1] = text(left + 16, TOP - 12, "start", title, 'font-weight="bold"')
  for power = LOWEST, HIGHEST do
    local x = even + power * PER_DOUBLING
    out[#out + 1] = ('<path d="M%d %dV%d" stroke="%s"/>')
      :format(x, TOP, foot, power == 0 and "#333" or "#ddd")
    out[#out + 1] = text(x, foot + 15, "middle", ("%gx"):format(2 ^ power), 'font-size="10"')
  end
  for i, bar in ipairs(list) do
    local y = TOP + (i - 1) * LINE
    local length = math.max(LOWEST, math.min(HIGHEST, math.log(bar.speedup, 2))) * PER_DOUBLING
    out[#out + 1] = ('<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>')
      :format(even + math.min(length, 0), y + 3, math.abs(length), length < 0 and LOSS or WIN)
    out[#out + 1] = text(even + LOWEST * PER_DOUBLING - 8, y + 14, "end", bar.label)
    out[#out + 1] = text(even + math.max(length, 0) + 5, y + 14, "start",
      tables.ratio(bar.speedup) .. " " .. bar.peer)
  end
  return foot
end

return function(runs)
  local out, foot, width = {}, TOP, PANEL * math.max(#runs, 1)
  for i, run in ipairs(runs) do
    foot = math.max(foot, panel(out, (i - 1) * PANEL, run.about.device:sub(1, 56), bars(run)))
  end
  return table.concat({
    ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%d" font-size="12"')
      :format(width, foot + BOTTOM, width) .. ' font-family="sans-serif">',
    '<rect width="100%" height="100%" fill="white"/>',
    text(16, 24, "start", "Whole programs, relative to the fastest peer", 'font-size="15"'),
    table.concat(out, "\n"),
    "</svg>\n",
  }, "\n")
end
