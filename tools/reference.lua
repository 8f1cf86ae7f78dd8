-- Prints docs/reference.md from the definitions. `make reference` runs it.
local definitions = dofile "tools/definitions.lua"

local function say(format, ...)
  io.write(format:format(...), "\n")
end

local function short(type)
  return (type:gsub("opencl%.", ""):gsub("([:,])", "%1 "))
end

local function link(name)
  return ("[%s](#%s)"):format(short(name), short(name):lower())
end

local function sentence(entry)
  return table.concat(entry.text, "\n")
end

local function signature(entry)
  local parameters = {}
  for i, parameter in ipairs(entry.parameters) do
    parameters[i] = parameter.name .. (parameter.optional and "?:" or ":") .. parameter.type
  end
  local results = #entry.results > 0 and ":" .. table.concat(entry.results, ",") or ""
  return entry.variable .. entry.separator .. entry.name
    .. short("(" .. table.concat(parameters, ",") .. ")" .. results)
end

-- Fields of one type that need no note share a row.
local function field_rows(fields)
  local rows, plain = {}, {}
  for _, field in ipairs(fields) do
    local type = short(field.type):gsub("|", "\\|") .. (field.optional and "?" or "")
    local row = field.note == "" and plain[type] or {type = type, note = field.note}
    if #row == 0 then table.insert(rows, row) end
    if field.note == "" then plain[type] = row end
    table.insert(row, "`" .. field.name .. "`")
  end
  return rows
end

local show = {}

show["function"] = function(entry)
  say("- **`%s`**\\\n  %s", signature(entry), sentence(entry):gsub("\n", "\n  "))
end

function show.alias(entry)
  local text = #entry.text > 0 and "\\\n  " .. sentence(entry):gsub("\n", "\n  ") or ""
  say("- **`%s`** is `%s`%s", short(entry.name), short(table.concat(entry.choices, "|")), text)
end

function show.class(entry)
  say("\n### %s", short(entry.name))
  if #entry.text > 0 then say("\n%s", sentence(entry)) end
  local parents = {}
  for i, parent in ipairs(entry.parents) do parents[i] = link(parent) end
  local inherited = table.concat(parents, ", "):gsub(", ([^,]*)$", " and %1")
  if #parents > 0 then say("\nIt has the members of %s.", inherited) end
  if #entry.fields > 0 then say "\n| Field | Type | Meaning |\n|---|---|---|" end
  for _, row in ipairs(field_rows(entry.fields)) do
    say("| %s | `%s` | %s |", table.concat(row, " "), row.type, row.note)
  end
end

local function show_list(section, belongs)
  local first = true
  for _, entry in ipairs(section) do
    if belongs(entry) then
      if first then say "" end
      first = false
      show[entry.kind](entry)
    end
  end
end

-- A module's functions come first, then the aliases, then each class with its methods.
local function show_section(section)
  say("\n## %s", section.title)
  show_list(section, function(entry) return entry.separator == "." end)
  show_list(section, function(entry) return entry.kind == "alias" end)
  for _, class in ipairs(section) do
    if class.kind == "class" and #class.text + #class.fields + #class.parents > 0 then
      show.class(class)
      show_list(section, function(entry)
        return entry.separator == ":" and entry.owner == class.name
      end)
    end
  end
end

local sections = definitions.read()
say [[
# Reference

<!-- Generated from lua/opencl/meta/ by `make reference`. -->

Positions are 1-based and inclusive, and negative ones count from the end; out of range is an error.
Lengths count elements and may be whole floats such as `1e7`. A name with `byte` in it counts bytes.
`?` marks what may be left out or `nil`. An unknown option is an error that lists the valid ones.
]]
for _, section in ipairs(sections) do
  say("- [%s](#%s)", section.title, section.title:lower():gsub(",", ""):gsub(" ", "-"))
end
for _, section in ipairs(sections) do
  show_section(section)
end
