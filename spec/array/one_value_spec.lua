local array = require "opencl.array"
local support = require "spec.support"

local function types()
  return support.has "fp64" and {"float", "double"} or {"float"}
end

local function count_differences(a, b)
  return a:eval():ne(b:eval()):sum()
end

describe("an element has one value", function()
  local N = support.has "speed" and 3000 or 30

  it("whichever kernel computes it", function()
    array.seed(1)
    for _, type in ipairs(types()) do
      local x = (array.uniform(type, {N, 3}) * 4 + 0.01):eval()
      local function value() return x:exp() + x:atan() * x:rsqrt() end
      local whole = value():eval()
      assert.equal(0, count_differences(whole:max(2), value():max(2)))
      assert.equal(0, count_differences(whole[1], value():cumsum(1)[1]))
    end
  end)

  it("whatever its neighbours are", function()
    local x = array.linspace("float", 0.001, 100, 16 * N):eval()
    local mixed = x:copy()
    mixed:slice{1, -1, 16}:assign(1e20)
    local function others(y) return y:sin():eval():reshape{-1, 16}:slice(true, {2, 16}) end
    assert.equal(0, count_differences(others(x), others(mixed)))
  end)

  it("in a sum, however it is asked for and wherever its terms lie", function()
    array.seed(2)
    for _, type in ipairs(types()) do
      for _, n in ipairs{5, 1000, support.has "speed" and 3000001 or 9001} do
        local x = array.normal(type, n + 1):slice{2, -1}
        local sum, mean = x:sum(), x:mean()
        assert.same({sum, sum, sum, mean, x:std()},
          {x:sum(1):get(), x:copy():eval():sum(), (x + 0):sum(), x:mean(1):get(), x:std(1):get()})
      end
    end
  end)

  it("in a sum along an axis, fused or not", function()
    local x = array.normal("float", {100, N // 30}):transpose()
    local function terms() return x * 1.5 end
    local alone = terms():sum{axis = 2, keep = true}:eval()
    local fused = terms():sum{axis = 2, keep = true}
    array.eval(terms() / fused, terms():max(2))
    assert.equal(0, count_differences(alone, fused))
    assert.equal(0, count_differences(alone, terms():eval():sum{axis = 2, keep = true}))
  end)
end)
