-- Run by `make test-remote` (remote.mk). Its name keeps it out of `make test`.
local check_share = require "spec.remote.share"
local servers = require "spec.remote.servers"
local support = require "spec.support"

-- Patterns for the specs that this driver cannot pass.
local BEYOND_THE_DRIVER = {
  "gets a kernel's printf", -- it goes to the server's output
  "in a folder with spaces and accents", -- the server does not find headers there
  "links parts into a program whose arguments are checked", -- linking loses typedefs' sizes
  "that is linked may have kernels with no parameters", -- the same
  "runs with its arguments checked, and so does its binary", -- none for a SPIR-V program
  "is in no kernel for floats", -- reads sources from PoCL's cache, which is the server's
}

-- The soak specs would take too long, with a message for each of their commands.
local function spec_files()
  local find <close> = assert(io.popen(("find %s -name '*_spec.lua' ! -name 'soak*' | sort"):format(
    assert(os.getenv "REMOTE_SPEC", "use `make test-remote`"))))
  local found = {}
  for path in find:lines() do found[#found + 1] = path end
  return found
end

local function problem_with(body)
  local first <close> = servers.start()
  local second <close> = servers.start()
  local ok, problem = pcall(body, servers.environment{first, second}, second)
  return not ok and ("%s\nThe servers said:\n%s%s"):format(
    type(problem) == "table" and problem.message or problem, first:log(), second:log())
end

-- The driver's race (see remote.mk) still strikes now and then on a busy machine. So a failure is
-- shown, and counts if it happens again on new servers.
local function with_two_servers(body)
  return function()
    local problem = problem_with(body)
    if not problem then return end
    io.write("\n  trying again after: ", (problem:gsub("\n", "\n    "))):flush()
    problem = problem_with(body)
    if problem then error(problem, 0) end
  end
end

describe("on two pocld servers,", function()
  it("both devices appear, and work in one context", with_two_servers(function(env)
    assert.equal("2\t1 2 13 14", support.output([[
      local cl = require "opencl"
      local devices = cl.devices()
      for _, device in ipairs(devices) do assert(device.version:find "pocl%-remote") end
      cl.use(cl.context(devices))
      local add = cl.program "kernel void add(global int *x) { x[get_global_id(0)] += 5; }"
      local x = cl.buffer("int", {1, 2, 3, 4})
      for _, device in ipairs(devices) do cl.with(device, add.kernels.add, 2, x:sub(3)) end
      print(#devices, table.concat(x:read(), " "))]], {env = env}))
  end))

  it("the example shares its job", with_two_servers(function(env)
    local shares = check_share(3000000, 216816, env)
    assert.equal(2, #shares)
    assert.is_true(shares[1] > 0 and shares[2] > 0)
  end))

  it("a server's death raises errors, and the script can end", with_two_servers(function(env, last)
    local result = support.run([[
      local cl = require "opencl"
      cl.use(cl.devices()[2])
      local spin = cl.program "kernel void spin(global volatile int *x) { while (!*x); }"
      local x = cl.buffer("int", {0})
      local running = spin.kernels.spin:enqueue(1, x)
      local _, host = x:enqueue_read()
      os.execute(("sleep 0.2; kill -KILL %d; sleep 0.5"):format(...))
      for _, call in ipairs{{running.wait, running}, {host.totable, host}, {x.read, x}} do
        print(select(2, pcall(table.unpack(call))).name)
      end]], {env = env, args = {last.pid}, timeout = 30})
    assert.equal(("CL_DEVICE_NOT_AVAILABLE\n"):rep(3), result.stdout, result.stderr)
    assert.equal(0, result.status)
  end))

  for _, path in ipairs(spec_files()) do
    it(path .. " passes", with_two_servers(function(env)
      local args = {path}
      for _, pattern in ipairs(BEYOND_THE_DRIVER) do
        args[#args + 1] = "--filter-out=" .. pattern
      end
      local result = support.run_file(arg[0], {args = args, env = env, timeout = 180})
      io.write(("\n  %-42s%s"):format(path, result.stdout:match "%d+ passed[^\n]*" or "")):flush()
      assert(result.status == 0, ("status %d\n%s%s"):format(result.status, result.stdout,
        result.stderr:sub(-2000)))
    end))
  end

  teardown(function() io.write(("\n%44s"):format "") end)
end)
