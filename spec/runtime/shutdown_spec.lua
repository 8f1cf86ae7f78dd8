local support = require "spec.support"

-- The unused define gives the program a new place in the driver's cache.
local prelude = [[
  local cl, process = require "opencl", require "spec.process"
  local function slow_kernel(defines)
    return cl.program([=[
      kernel void slow(global volatile int *x, int n) { for (int i = 0; i < n; i++) *x += 1; }]=],
      {defines = defines}).kernels.slow
  end
  local rounds = cl.current_device().name:find "Oclgrind" and 1000 or 300000
  local buffer, queue = cl.buffer("int", 2 ^ 18), cl.queue()
]]

local situations = {
  ["with work in flight"] = [[
    local slow = slow_kernel()
    for _ = 1, 10 do slow(1, buffer, rounds) end
    buffer:enqueue_read{queue = queue}:on_complete(print)
    mapped = cl.buffer("int", 4, {context = cl.context()}):map "rw"
  ]],
  ["just after a kernel's first launch"] = [[
    slow_kernel{UNUSED = math.random(1 << 40)}(1, buffer, 1)
  ]],
  ["behind a closed gate"] = [[
    slow_kernel()({1, after = cl.user_event()}, buffer, rounds)
    gate = cl.user_event()
    buffer:enqueue_read{queue = queue, after = gate}:pollfd()
  ]],
}

local endings = {
  {"the end of the script", "", status = 0, closes = true},
  {"an uncaught error", "error 'on purpose'", status = 1, closes = true},
  {"os.exit", "os.exit(3)", status = 3},
  {"os.exit that closes", "os.exit(4, true)", status = 4, closes = true},
  {"Ctrl-C", "process.interrupt() for _ = 1, 1e10 do end", status = 1, closes = true},
}

describe("shutdown", function()
  for situation, work in pairs(situations) do
    for _, ending in ipairs(endings) do
      it(("by %s is clean %s"):format(ending[1], situation), function()
        local result = support.run(prelude .. work .. ending[2], {timeout = 60})
        assert.equal(ending.status, result.status, result.stderr)
        assert.not_matches(ending.closes and "test layer:" or "too often", result.stderr)
      end)
    end

    it("of one state leaves its host working " .. situation, function()
      assert.equal("1\t1\t5", support.output([[
        local run, script = require "spec.process".run_state, ...
        local first, second = run(script), run(script)
        print(first, second, require "opencl".buffer("int", {5}):read()[1])]],
        {args = {prelude .. work .. "return 1"}}))
    end)
  end

  it("lets queued transfers reach another library's memory", function()
    assert.equal("abcd", support.output [[
      local foreign = require "spec.foreign"
      local owner, pointer = foreign.block "...."
      witness = setmetatable({owner}, {__gc = function() print(foreign.peek(pointer, 4)) end})
      local cl = require "opencl"
      local host = cl.host("uchar", 4, {pointer = pointer, owner = owner})
      cl.buffer("uchar", "abcd"):enqueue_read(host, {after = cl.user_event()})]])
  end)

  it("gives a finalizer that runs afterwards an error, not a crash", function()
    assert.equal("false\tfalse\tfalse", support.output [[
      local cl, buffer
      late = setmetatable({}, {__gc = function()
        print((pcall(buffer.read, buffer)), (pcall(cl.buffer, "int", 1)), (pcall(cl.queue)))
      end})
      cl = require "opencl"
      buffer = cl.buffer("int", 1)]])
  end)
end)

describe("signals", function()
  it("keep their handlers, so that a caught Ctrl-C leaves the driver as it was", function()
    assert.equal("true\tfalse\t1", support.output [[
      local cl, process = require "opencl", require "spec.process"
      local function handlers()
        local all = {}
        for i, signal in ipairs{1, 2, 3, 10, 12, 13, 15} do all[i] = process.handler(signal) end
        return table.concat(all, " ")
      end
      local before = handlers()
      local divide = cl.program "kernel void f(global int *x, int y) { *x /= y; }".kernels.f
      local kept = handlers() == before
      local finished = pcall(function() process.interrupt() for _ = 1, 1e10 do end end)
      local buffer = cl.buffer("int", {7})
      divide(1, buffer, 0)
      print(kept, finished, #buffer:read())]])
  end)
end)

describe("a forked child", function()
  it("is refused, releases nothing, and leaves its parent working", function()
    assert.equal("true\ttrue\n0\t7", support.output(prelude .. [[
      buffer:fill(7)
      local child = process.fork()
      if child == 0 then
        local function refused(...) return select(2, pcall(...)):find "fork" ~= nil end
        print(refused(buffer.read, buffer), refused(cl.buffer, "int", 1))
        buffer:release()
        os.exit(0, true)
      end
      print(process.wait(child), buffer:read()[1])]], {env = {TEST_LAYER_REPORT = false}}))
  end)

  it("works if the fork came before the first use", function()
    assert.equal("2\n0", support.output [[
      local cl, process = require "opencl", require "spec.process"
      local child = process.fork()
      print(child == 0 and cl.buffer("int", {2}):read()[1] or process.wait(child))]])
  end)
end)

describe("loading", function()
  it("a second time shares objects and state with the first", function()
    assert.equal("true\ttrue\t3", support.output [[
      local first = require "opencl"
      local queue, buffer = first.queue(), first.buffer("int", {3})
      first.use(queue)
      for name in pairs(package.loaded) do
        if name:find "^opencl" then package.loaded[name] = nil end
      end
      local second = require "opencl"
      collectgarbage()
      local copy = second.buffer("int", 1)
      buffer:copy_to(copy)
      print(second.current_queue() == queue, second.null == first.null, copy:read()[1])]])
  end)

  it("works in eight states on eight threads at once", function()
    support.needs "threads"
    assert.equal("100\t200\t300\t400\t500\t600\t700\t800", support.output [[
      print(require "spec.process".run_threads([=[
        local cl, number = require "opencl", ...
        local add = cl.program_file "spec/support/common.cl".kernels.add
        local buffer, queues = cl.buffer("int", 1), {cl.queue(), cl.queue()}
        for i = 1, 100 do
          add({1, queue = queues[i % 2 + 1]}, buffer, 1, number)
          cl.buffer("int", 100):enqueue_read():on_complete(type)
          cl.dispatch()
        end
        return buffer:read()[1] ]=], 8))]])
  end)
end)
