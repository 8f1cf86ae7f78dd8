local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local function count(rows)
  local total = 0
  for _, row in ipairs(rows) do total = total + row.count end
  return total
end

local function floats(n, value)
  return array.full("float", n, value):eval()
end

describe("fusion", function()
  it("queues nothing until asked, and then one kernel named after the expression", function()
    local x, y = floats(100, 2), floats(100, 3)
    local report, z = cl.profile(function() return 4 * x + y end)
    assert.same({}, report.records)
    report = cl.profile(function() assert.equal(z, z:eval():eval()) end)
    assert.same({1, 0}, {count(report.kernels), count(report.transfers)})
    assert.equal("map: (k * A) + B", report.kernels[1].name)
  end)

  it("compiles a loop once, whatever its numbers and lengths", function()
    local function step(i) assert.equal(2 * i + 3, (i * floats(i + 1, 2) + floats(i + 1, 3))[i]) end
    step(1)
    assert.equal(0, count(cl.profile(function() for i = 2, 70 do step(i) end end).builds))
  end)

  it("goes into a reduction, with no temporary array", function()
    local x, y = floats(256, 2), floats(256, 5)
    local report, distance = cl.profile(function() return ((x - y) ^ 2):sum() end)
    assert.same({9 * 256, 1}, {distance, count(report.kernels)})
  end)

  it("computes a shared part once, or 60 doublings would never end", function()
    local x = floats(2, 1)
    for _ = 1, 60 do x = x + x end
    local report, values = cl.profile(x.totable, x)
    assert.same({{2 ^ 60, 2 ^ 60}, 1}, {values, count(report.kernels)})
  end)

  it("does not recompute an expensive part without end", function()
    local dear = floats(16, 0):exp():exp()
    local report = cl.profile(function()
      for i = 1, 50 do support.close(i * math.exp(1), (i * dear)[1]) end
    end)
    local computed = 0
    for _, row in ipairs(report.kernels) do
      if row.name:find "exp" then computed = computed + row.count end
    end
    assert.is_true(computed >= 1 and computed <= 3, computed)
  end)

  it("does not evaluate dead temporaries when their operand is written", function()
    local x = floats(16, 1)
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local report = cl.profile(function()
      for i = 1, 50 do
        local _ = x:sin() * i
        x[1] = i
      end
    end)
    assert.equal(0, count(report.kernels))
  end)

  it("cuts a deep tree, in a handful of builds and flat memory", function()
    local steps = support.has "speed" and 100000 or 400
    local x, v, memory = floats(16, 0), floats(16, 2), {}
    local report = cl.profile(function()
      for half = 1, 2 do
        for _ = 1, steps // 2 do x = x + 0.5 * v end
        cl.finish()
        collectgarbage()
        memory[half] = cl.memory_stats().live_bytes
      end
      assert.equal(steps, x[16])
    end)
    assert.is_true(count(report.builds) <= 5, tostring(report))
    assert.is_true(count(report.kernels) < steps / 10)
    assert.is_true(memory[2] <= memory[1] + 4096)
  end)

  it("cuts a loop whose arrays feed each other at the ends of its rounds", function()
    local p, v, position, speed = array.zeros("int", 4), array.ones("int", 4), 0, 1
    local report = cl.profile(function()
      for _ = 1, 300 do
        v, speed = v - 1, speed - 1
        p, position = p + v, position + speed
        v, speed = array.where(p:lt(-50), -v, v), position < -50 and -speed or speed
        p, position = array.maximum(p, -50), math.max(position, -50)
      end
    end)
    assert.same({position, speed}, {p[4], v[1]})
    assert.is_true(count(report.builds) <= 5 and count(report.kernels) < 30, tostring(report))
  end)

  it("runs on the queue that is current at evaluation", function()
    local layer, queue = support.layer(), cl.queue()
    local y, gate = 2 * floats(4, 1) + floats(4, 1), cl.user_event()
    queue:barrier{gate}
    local before = layer.calls "clEnqueueNDRangeKernel"
    cl.with(queue, y.eval, y)
    assert.equal(before + 1, layer.calls "clEnqueueNDRangeKernel")
    support.raises(function() return y[1] end, "gate")
    gate:complete()
    assert.equal(3, y[1])
  end)
end)
