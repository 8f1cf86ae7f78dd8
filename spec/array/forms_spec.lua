-- The kernels that large arrays get.
local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local function on_stub(source, device)
  local output = support.output('local array = require "opencl.array"\n' .. source,
    commands.on_stub(device or "gpu 4096 256"))
  local launches, builds = output:match "(%d+) launches of (%d+) builds"
  return tonumber(launches), tonumber(builds)
end

describe("the kernels of large arrays", function()
  for _, style in ipairs{"cpu large", "gpu large wide"} do
    it(("agree with plain Lua in the style '%s' #variants"):format(style), function()
      local gpu = cl.current_device().type ~= "cpu" and support.has "speed"
      local result = support.run_file("spec/array/forms.lua", {
        timeout = 600, args = {gpu and "all=1" or nil},
        env = {LUA_OPENCL_ARRAY_STYLE = gpu and style:gsub("cpu ", "") or style},
      })
      assert(result.status == 0 and result.stdout:find "cases", result.stdout .. result.stderr)
      if result.stderr:find "\tKernel: " then io.stderr:write(result.stderr) end
    end)
  end

  it("sum a short axis to the same bits in a loop as in a kernel of its own", function()
    support.needs "speed"
    for _, length in ipairs{12, 27, 48} do
      local a, b = array.normal("float", {70, 1, length}), array.normal("float", {90, length})
      local report, looped = cl.profile(function() return ((a * b):sum(3) + 0):eval() end)
      assert.matches("sum(A[j] * B[j])", tostring(report), 1, true)
      assert.equal(0, looped:ne((a * b):eval():sum(3)):sum())
    end
  end)

  it("need no array between a reduction and the next", function()
    support.needs "speed"
    local x, c = array.zeros("float", {1024, 1, 4}), array.range("float", 1, 1024):reshape{256, 4}
    local d = x:eval() - c:eval()
    local counts, least = commands.count(array.eval, (d * d):sum(3):min(2))
    assert.matches("min: sum(", tostring(counts.report), 1, true)
    assert.same({2, 30}, {counts.kernel, least[-1]}) -- the first kernel turns c
  end)

  it("finish a reduction of columns where it ends", function()
    local x = array.range("float", 1, 24):reshape{3, 8}:eval()
    local means = commands.expect(1, array.eval, x:mean(1))
    assert.same({9, 10, 11, 12, 13, 14, 15, 16}, means:totable())
  end)

  it("are built a few times at most, as short lengths and a stencil's reach change", function()
    local function builds(rounds)
      return select(2, on_stub(([[
        local x = array.zeros("float", {200, 200, 40}):eval()
        for k = 1, %d do
          x:slice(true, {1, k + 1}):sum(2):eval()
          x:slice(true, {1, 3}, {1, 4 * (k %% 10 + 1)}):max(2):eval()
          local function rows(first) return x:slice({first, first + 99}, true, {1, 37}) end
          ;(rows(1) + rows(1 + k) + rows(1 + 2 * k)):eval()
        end]]):format(rounds)))
    end
    assert.equal(builds(15), builds(45))
  end)

  it("store a stencil's inner stages only where that saves much work", function()
    local function launches(stage)
      return (on_stub(([[
        local x = array.zeros("float", {500, 500}):eval()
        local d = %s
        local function at(i, j) return d:slice({i, i + 490}, {j, j + 490}) end
        ;(at(1, 2) + at(3, 2) + at(2, 1) + at(2, 3)):eval()]]):format(stage)))
    end
    assert.equal(1, launches "x * x - 2 * x * x * x + x / 3")
    assert.equal(2, launches "x:exp():sin():log():cos()")
  end)
end)
