-- Runs Lua scripts in child processes, on the same interpreter, module and device.
--
-- Options: args (a list), env (names to values; false unsets one), folder (where to run) and
-- timeout (seconds). The result has status, stdout and stderr. A child killed by a signal has the
-- status 128 + signal, and one that ran out of time has 124.
--
-- Children load the test layer too, which tells standard error at exit of each object that was
-- never released. `output` takes that as a failure.
local assert = require "luassert"
local files = require "spec.support.files"

local child = {}

local first = 0
while arg[first - 1] do first = first - 1 end
local interpreter = arg[first]

local function command_line(path, options)
  local words, env = {"env"}, {TEST_LAYER_REPORT = 1}
  for name, value in pairs(options.env or {}) do
    env[name] = value
  end
  for name, value in pairs(env) do
    if value then
      words[#words + 1] = name .. "=" .. value
    else
      table.insert(words, 2, "--unset=" .. name)
    end
  end
  for _, part in ipairs{{"timeout", "--kill-after=5", options.timeout or 60, interpreter, path},
                        options.args or {}} do
    table.move(part, 1, #part, #words + 1, words)
  end
  for i, word in ipairs(words) do
    words[i] = files.quote(word)
  end
  return table.concat(words, " ")
end

function child.run_file(path, options)
  options = options or {}
  local scratch <close> = files.folder()
  local out, err = scratch.path .. "/stdout", scratch.path .. "/stderr"
  local _, how, code = os.execute(("cd %s && exec %s </dev/null >%s 2>%s"):format(
    files.quote(options.folder or "."), command_line(path, options), files.quote(out),
    files.quote(err)))
  local stderr = files.read(err)
  -- What Oclgrind finds in an example's kernels must be seen too.
  if path:find "examples/" and stderr:find "\tKernel: " then io.stderr:write(stderr) end
  local status = how == "signal" and 128 + code or code
  return {status = status, stdout = files.read(out), stderr = stderr}
end

function child.run(source, options)
  local scratch <close> = files.folder()
  return child.run_file(scratch:write("script.lua", source), options)
end

function child.output(source, options)
  local result = child.run(source, options)
  assert(result.status == 0 and not result.stderr:find "test layer:",
    ("the child ended with status %d\n%s%s"):format(result.status, result.stdout, result.stderr))
  return (result.stdout:gsub("\n$", ""))
end

return child
