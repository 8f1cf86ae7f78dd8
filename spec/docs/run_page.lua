-- Usage: run_page.lua PAGE.md [PRELUDE.lua]
-- Runs the Lua blocks of a page as one script, with the page's own line numbers. A comment
-- `--> text` on a line that prints, continued by `-->` lines below it, is what that line must print
-- in all. In it, `...` stands for anything, and any run of white space for any other.
local path, prelude = ...

local code, expected, printed = {}, {}, {}
local in_block, printing_line
for line in io.lines(path) do
  local number = #code + 1
  local is_fence = line:find "^```"
  if is_fence then in_block = line == "```lua" end
  code[number] = in_block and not is_fence and line or ""
  local statement, text = code[number]:match "^(.-)%-%->(.*)"
  if (statement or code[number]):find "%f[%w]print%(" then printing_line = number end
  if text then expected[printing_line] = (expected[printing_line] or "") .. " " .. text end
end

local function record(...)
  local line = debug.getinfo(2, "l").currentline
  for i = 1, select("#", ...) do
    printed[line] = (printed[line] or "") .. " " .. tostring((select(i, ...)))
  end
end

local function squeeze(text)
  return (text:gsub("%s+", " "):gsub("^ ", ""):gsub(" $", ""))
end

if prelude then dofile(prelude) end
local env = setmetatable({print = record}, {__index = _G})
assert(load(table.concat(code, "\n"), "@" .. path, "t", env))()

local wrong = {}
for line, text in pairs(expected) do
  local pattern = squeeze(text):gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", ".*")
  if not squeeze(printed[line] or ""):find("^" .. pattern .. "$") then
    wrong[#wrong + 1] = ("%s:%d: printed%s\n  and not%s"):format(path, line, printed[line], text)
  end
end
assert(#wrong == 0, table.concat(wrong, "\n"))
