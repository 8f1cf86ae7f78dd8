local array = require "opencl.array"
local commands = require "spec.array.commands"
local support = require "spec.support"

local function run_graphs(options)
  options.timeout = 600
  local result = support.run_file("spec/array/graphs.lua", options)
  assert(result.status == 0 and result.stdout:find "programs", result.stdout .. result.stderr)
  if result.stderr:find "\tKernel: " then io.stderr:write(result.stderr) end
  return result.stdout
end

local function on_stub(device, ...) return run_graphs(commands.on_stub(device, {...})) end

describe("random graphs, with evaluations, writes and releases,", function()
  it("fit the limits of a device, with no driver", function()
    for seed, device in ipairs{"cpu 1024 1", "gpu 1024 256", "gpu 512 32"} do
      for _, scale in ipairs{3, 300} do
        assert.matches("%d%d%d%d launches",
          on_stub(device, "rounds=60", "seed=" .. 1000 * seed, "scale=" .. scale))
      end
    end
  end)

  it("build the same kernels beside a heap of any size", function()
    for _, scale in ipairs{"scale=20", "scale=200"} do
      assert.equal(on_stub("cpu 1024 1", "rounds=40", scale),
        on_stub("cpu 1024 1", "rounds=40", scale, "heap=8"))
    end
  end)

  -- Each new kernel is a build, which Oclgrind alone does quickly.
  it("agree with plain Lua", function()
    run_graphs{args = {support.has "speed" and "steps=30" or "rounds=6"}}
  end)
end)

describe("a kernel", function()
  it("takes a graph whose inner nodes were evaluated after it was made", function()
    for _, count in ipairs{82, 402} do
      local x, parts = array.new("float", {0.5, -0.5}), {}
      local mixed = x
      for i = 1, count do parts[i] = i % 2 == 1 and x:abs() or -x end
      for i = 1, count, 2 do mixed = array.mix(parts[i], parts[i + 1], mixed) end
      for i = 1, count do parts[i]:eval() end
      assert.same({0, 0.5}, mixed:totable())
    end
  end)

  it("takes one operation whose operands have more strides than its parameters hold", function()
    assert.matches("launches", support.output([[
      local array, values, names = require "opencl.array", {}, {}
      for i = 1, 16 do
        local axes = {}
        for axis = 1, 8 do axes[axis] = (axis * (i // 8 * 2 + 1) + i) % 8 + 1 end
        names[i] = "v" .. i
        values["v" .. i] = array.zeros("char", {16, 16, 16, 16, 16, 16, 16, 16}):eval()
          :transpose(axes)
      end
      array.map("char", table.concat(names, " + "), values):eval()]],
      commands.on_stub "gpu 1024 256"))
  end)

  it("keeps within its own limits on groups and local memory", function()
    support.layer()
    support.needs "usual groups"
    assert.equal("600\t300\t1\t300\t8", support.output([[
      local array = require "opencl.array"
      local x, places = array.range("long", 1, 300):eval(), {}
      for i = 1, 8 do places[i] = (x * i):reshape{1, -1}:argmax(2) end
      array.eval(table.unpack(places))
      local found = 0
      for _, place in ipairs(places) do found = found + place[1] // 300 end
      print((x + x)[-1], array.ones("long", 300):cumsum()[-1], (301 - x):sort()[1],
        array.zeros("int", 1):add_at(x // 400 + 1, 1)[1], found)]],
      {env = {TEST_POSE = "small_kernels", LUA_OPENCL_ARRAY_STYLE = "gpu",
        LUA_OPENCL_QUIRKS = "-takes_ptx -groups_start_in_order"}, timeout = 200}))
  end)
end)

describe("with no eval, at most 12 kernels are built for", function()
  local LOOPS = {
    ["RK4 on three coupled arrays"] = [[
      local function f(x, y, z) return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z end
      local function step(x, y, z)
        local h = 0.001
        local a1, b1, c1 = f(x, y, z)
        local a2, b2, c2 = f(x + h / 2 * a1, y + h / 2 * b1, z + h / 2 * c1)
        local a3, b3, c3 = f(x + h / 2 * a2, y + h / 2 * b2, z + h / 2 * c2)
        local a4, b4, c4 = f(x + h * a3, y + h * b3, z + h * c3)
        return x + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4), y + h / 6 * (b1 + 2 * b2 + 2 * b3 + b4),
          z + h / 6 * (c1 + 2 * c2 + 2 * c3 + c4)
      end]],
    ["a leapfrog with a running total"] = [[
      local function step(x, v, energy)
        v = v - 0.01 * x:sin()
        x = x + 0.01 * v
        return x, v, energy + v * v / 2 - x:cos()
      end]],
    ["a loop with a random if"] = [[
      local function step(x, y, z)
        local way = math.random(4)
        return way == 1 and x * 0.99 or way == 2 and x + 0.01 or way == 3 and x - y or x:abs(), y, z
      end]],
    ["coupled arrays with a random if"] = [[
      local function step(x, y, z)
        if math.random(2) == 1 then x = x + 0.1 * y else y = y - 0.1 * x end
        return x, y, z + x * y
      end]],
    ["a loop with a random if that is read as it goes"] = [[
      local function step(x, y, z)
        for _ = 1, 10 do x = math.random(2) == 1 and x * 0.99 or x + 0.01 end
        x:sum()
        return x, y, z
      end]],
  }

  for name, source in pairs(LOOPS) do
    it(name, function()
      local output = support.output(source .. [[

        local array = require "opencl.array"
        math.randomseed(1)
        local x = array.new("double", ("\0"):rep(8000))
        local y, z = x:copy():eval(), x:copy():eval()
        for _ = 1, 3000 do x, y, z = step(x, y, z) end
        x:totable(); y:totable(); z:totable()]], commands.on_stub "cpu 1024 1")
      local launches, builds = output:match "(%d+) launches of (%d+) builds"
      assert.is_true(tonumber(builds) <= 12, output)
      assert.is_true(name:find "random" ~= nil or tonumber(launches) <= 1100, output)
    end)
  end

  it("a formula that waited, once it has been used often", function()
    local output = support.output([[
      local array = require "opencl.array"
      local x = array.new("float", {1, 2})
      local function formula(bits)
        local y = x
        for bit = 0, 9 do y = bits >> bit & 1 == 1 and y * 2 or y + 1 end
        y:eval()
      end
      for bits = 1, 50 do formula(bits) end
      for _ = 1, 50000 do formula(50) end]], commands.on_stub "cpu 1024 1")
    local launches, builds = output:match "(%d+) launches of (%d+) builds"
    assert.is_true(tonumber(builds) <= 12 and tonumber(launches) < 100000, output)
  end)
end)
