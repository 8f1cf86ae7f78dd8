-- The memory that deferred values keep alive. The stub driver lets arrays be large.
local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

-- The number that a script prints, in arrays of N floats.
local function arrays_in(source, ...)
  local output = support.output([[
    local cl, array, N = require "opencl", require "opencl.array", 1 << 22
    local function report(field) print(cl.memory_stats()[field] / (4 * N)) end
  ]] .. source:format(...), commands.on_stub "cpu 1024 1")
  return (assert(tonumber(output:match "^%S+")))
end

describe("a running total of fresh arrays", function()
  for _, update in ipairs{
    "total + fresh()", "fresh() * total", "array.where(fresh():lt(0.5), total, fresh())",
    "total:maximum(fresh():exp())", "total + refilled()",
    "total:slice{1, 4} + fresh():reshape{4, -1}:sum(2)",
  } do
    it("stays within twice eager evaluation's memory: " .. update, function()
      local source = [[
        local function fresh() return array.uniform("float", N) end
        local buffer = cl.buffer("float", N)
        local function refilled() buffer:fill(1) return array.wrap(buffer) end
        local totals = {}
        for j = 1, 4 do totals[j] = array.zeros("float", N) end
        for i = 0, 159 do
          local total = totals[i %% 4 + 1]
          totals[i %% 4 + 1] = (%s)%s
        end
        report "peak_bytes"]]
      local eager, deferred = arrays_in(source, update, ":eval()"), arrays_in(source, update, "")
      assert.is_true(deferred <= 2 * eager, ("%g against %g"):format(deferred, eager))
    end)
  end

  it("lets go of them when an allocation fails", function()
    local layer, n = support.layer(), 1 << 15
    local totals = support.list(6, function() return array.full("int", n, 1):eval() end)
    cl.trim_memory()
    layer.cap(layer.bytes() + 2.5 * 4 * n // 1)
    for i = 0, 23 do totals[i % 6 + 1] = totals[i % 6 + 1] + array.full("int", n, i):eval() end
    assert.same({37, 57}, {totals[1][n], totals[6][1]})
  end)
end)

describe("of a large array that is replaced in each step, only what is kept stays", function()
  local KEPT = {
    ["u:slice{1, 10}:copy()"] = 0, ["u:reshape{-1, 64}:slice(true, 3) * 2"] = 1 / 64,
    ["u:gt(0.5)"] = 1 / 4, ["counted(u:gt(0.5))"] = 1 / 4, ["u:reshape{-1, 64}:sum(1)"] = 0,
  }
  local function check(step, kept, share)
    local source = [[
      local u, history = array.uniform("float", N), {}
      local function counted(mask) mask:sum() return mask end
      for i = 1, 100 do %s; history[i] = %s end
      %s]]
    local most = 100 * share + 1.1
    assert.is_true(arrays_in(source, step, kept, 'cl.trim_memory() report "live_bytes"') < most)
    local peak = arrays_in(source, step, kept, 'report "peak_bytes"')
    assert.is_true(peak < most + 9, peak)
  end

  for kept, share in pairs(KEPT) do
    it(kept, function()
      check("u:assign(u * 0.99)", kept, share)
      check("u = (u * 0.99):eval()", kept, share)
    end)
  end

  it("a row that is its last view", function()
    check("u = (u * 0.99):eval()", "u:reshape{-1, 64}[7]", 0)
  end)

  it("with its values", function()
    local u, history = array.range("int", 1, 4096):eval(), {}
    for i = 1, 4 do
      u = (u + u):eval()
      history[i] = i % 2 == 0 and u:slice{3, 1, -2} or u:slice{1, 2} * 10
    end
    u:release()
    local before = cl.memory_stats().live_bytes
    cl.trim_memory()
    assert.is_true(cl.memory_stats().live_bytes < before - 3 * 4 * 4096)
    history[2][1] = 0
    assert.same({{20, 40}, {0, 4}, {80, 160}, {48, 16}},
      support.list(4, function(i) return history[i]:totable() end))
  end)
end)

describe("a small write beside values that may be dead", function()
  local N = 1 << 16

  it("copies only what it overwrites, with no help from the collector", function()
    local x = array.range("int", 1, N):eval()
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local values = {}
    local counts = commands.count(function()
      for i = 1, 20 do
        values[i] = x + x
        if i % 2 == 0 then x[i // 4 + 1] = -i else x.buffer:sub(i, i + 1):fill(0) end
      end
    end)
    assert.is_true(counts.kernel == 0 and counts.bytes < 1000, tostring(counts.report))
    assert.same({{2, 4, 6, 8, 10}, {-4, -8, 0, 0, 10}, {-4, -12, -20, -28, -36}},
      {values[1]:slice{1, 5}:totable(), values[5]:slice{1, 5}:totable(),
        values[20]:slice{1, 5}:totable()})
  end)

  it("goes on so for long, beside a heap of any size in either mode", function()
    for _, mode in ipairs{"incremental", "generational"} do
      assert.is_true(arrays_in([[
        collectgarbage "%s"
        HEAP = {} for i = 1, 3e5 do HEAP[i] = {} end
        local x = array.ones("float", N):eval()
        for i = 1, 2000 do local _ = (x * x):sum(); x[i] = 0 end
        report "peak_bytes"]], mode) < 1.1)
    end
  end)

  it("keeps a live one right through any number, and through a map", function()
    local x = array.range("int", 1, N):eval()
    local first = x + 0
    for i = 1, 100 do x[i % 50 + 1] = 0 end
    local second = x + 0
    x[N] = 0
    local _ <close> = x.buffer:sub(1, 4):map "w"
    assert.same({N * (N + 1) // 2, N * (N + 1) // 2 - 1275}, {first:sum(), second:sum()})
  end)

  it("copies only the column that a value reads", function()
    local x = array.range("int", 1, N):reshape{-1, 64}:eval()
    local column = x:slice({-1, 1, -1}, 2) + 0
    assert.is_true(commands.count(x.buffer.fill, x.buffer, 0).bytes < 1.1 * x.byte_size)
    assert.same({N - 62, N - 126}, column:slice{1, 2}:totable())
  end)
end)

describe("a finalizer that writes an operand", function()
  it("never runs between planning and launch, even when memory is short", function()
    local layer, n = support.layer(), 1 << 14
    finally(function() collectgarbage "restart" end)
    for _, use in ipairs{
      function(y) return y:eval()[1] end, function(y) return y:cumsum()[1] end,
      function(y) return y:filter(y:gt(0))[1] end,
      function(y) return y:reshape{1, -1}:max(2)[1] end,
    } do
      for _, call in ipairs{"clCreateBuffer", "clEnqueueNDRangeKernel"} do
        local x = array.ones("int", n):eval()
        local y = x + 0
        cl.trim_memory()
        collectgarbage "stop"
        coroutine.wrap(function() setmetatable({}, {__gc = function() x[1] = 100 end}) end)()
        layer.fail_call(1, {call = call, code = -4, times = 2})
        local value = use(y)
        assert.same({1, call, 100}, {value, layer.fired(), x[1]})
      end
    end
  end)
end)
