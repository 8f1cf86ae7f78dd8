-- Runs the programs that check.py sends, and answers with what they show.
-- Given a file that check.py saved, it runs that and prints the values for a person instead.
local array = require "opencl.array"

local function encode(value)
  if type(value) == "userdata" then
    local bytes = value:copy().buffer:read_string()
    return ("%s %d %s\n"):format(value.type, #bytes, table.concat(value.shape, " ")) .. bytes
  end
  local text = math.type(value) == "float" and ("%a"):format(value) or tostring(value)
  if type(value) == "table" then text = ("%a %a"):format(value.re, value.im) end
  return ("lua-%s %d\n"):format(math.type(value) or type(value), #text) .. text
end

local function run(source, show)
  local env = {array = array, show = show, pcall = pcall, collectgarbage = collectgarbage}
  assert(load(source, "=program", "t", env))()
end

if arg[1] then
  local file <close> = assert(io.open(arg[1]))
  return run(file:read "a", print)
end

local function answer(value) io.write(encode(value)) end

for size in io.lines() do
  local ok, problem = pcall(run, io.read(tonumber(size)), answer)
  problem = ok and "" or tostring(problem)
  io.write(("end %d\n"):format(#problem), problem):flush()
end
