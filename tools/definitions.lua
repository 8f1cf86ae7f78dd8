-- Reads the LuaLS definitions in lua/opencl/meta/, for the reference and its spec.
--
-- Blank lines divide a file into entries: a class, an alias or a function, each after its comment.
-- Types hold no spaces. `-- # Title` names the file's section.
local definitions = {}

-- In the order of the reference.
definitions.files = {
  "opencl", "devices", "queues", "types", "memory", "images", "programs", "events",
  "profile", "gl", "array", "methods", "shapes", "indexing", "algorithms", "statistics",
  "linalg", "fft",
}

local tags = {}

function tags.class(entry, text)
  entry.kind, entry.name, entry.parents = "class", text:match "^[%w.]+", {}
  for parent in text:gmatch "[:,] ([%w.]+)" do
    table.insert(entry.parents, parent)
  end
end

function tags.alias(entry, text)
  entry.kind, entry.name = "alias", text:match "^%S+"
  entry.choices[1] = text:match " (%S+)"
end

local function typed_name(text)
  local name, optional, type, note = text:match "^([^%s?]+)(%??) (%S+) ?(.*)$"
  return {name = assert(name, text), optional = optional == "?", type = type, note = note}
end

function tags.field(entry, text)
  if not text:find "^%[" then table.insert(entry.fields, typed_name(text)) end
end

function tags.param(entry, text)
  table.insert(entry.parameters, typed_name(text))
end

tags["return"] = function(entry, text)
  table.insert(entry.results, text:match "^%S+" .. (text:match " (%.%.%.)$" or ""))
end

local function read_line(entry, line)
  local tag, text = line:match "^%-%-%-@(%a+) (.*)"
  if tag then
    if tags[tag] then tags[tag](entry, text) end
  elseif line:find "^%-%-%-|" then
    table.insert(entry.choices, line:sub(6))
  elseif line:find "^%-%-%-" then
    table.insert(entry.text, line:sub(4))
  elseif line:find "^local " then
    entry.variable = line:match "^local (%w+)"
  elseif line:find "^function " then
    entry.kind = "function"
    entry.variable, entry.separator, entry.name = line:match "^function (%w+)([.:])([%w_]+)"
  end
end

local function read_section(path)
  local file <close> = assert(io.open(path))
  local source = file:read "a"
  local section, classes = {title = source:match "\n%-%- # ([^\n]+)"}, {}
  for block in (source .. "\n"):gmatch "(.-)\n\n" do
    local entry = {text = {}, fields = {}, parameters = {}, results = {}, choices = {}}
    for line in block:gmatch "[^\n]+" do
      read_line(entry, line)
    end
    if entry.kind == "class" and entry.variable then classes[entry.variable] = entry.name end
    if entry.kind == "function" then entry.owner = classes[entry.variable] end
    if entry.kind then table.insert(section, entry) end
  end
  return section
end

-- A list of sections, each a list of entries with a `title`.
function definitions.read()
  local sections = {}
  for i, name in ipairs(definitions.files) do
    sections[i] = read_section("lua/opencl/meta/" .. name .. ".lua")
  end
  return sections
end

return definitions
