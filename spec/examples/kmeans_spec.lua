local array = require "opencl.array"
local support = require "spec.support"

local function run(points, k)
  local folder <close> = support.folder()
  local input, output = folder.path .. "/mes données.npy", folder.path .. "/labels.npy"
  if points then array.new("float", points):save(input) end
  local result = support.run_file("examples/kmeans.lua", {args = {input, k, output}})
  return result, result.status == 0 and array.load(output):totable()
end

describe("examples/kmeans.lua", function()
  it("finds clusters that lie apart, and their means", function()
    local random, middles = support.random(1), {{0, 0}, {50, 0}, {0, 20}}
    local means = {{0, 0}, {0, 0}, {0, 0}}
    local clusters = support.list(120, function(i) return (i - 1) % 3 + 1 end)
    local points = support.list(120, function(i)
      return support.list(2, function(axis)
        local value = middles[clusters[i]][axis] + random(-64, 64) / 16
        means[clusters[i]][axis] = means[clusters[i]][axis] + value / 40
        return value
      end)
    end)
    local result, labels = run(points, 3)
    assert.same(clusters, labels, result.stderr)
    assert.matches("step 1: 120 of 120 points moved.*step 2: 0 of", result.stderr)
    local printed = {}
    for x, y in result.stdout:gmatch "40\t(%S+) (%S+)" do
      printed[#printed + 1] = {tonumber(x), tonumber(y)}
    end
    support.close(means, printed)
  end)

  it("says what is wrong with its input", function()
    assert.matches("usage", run({{1}}, "many").stderr)
    assert.matches("données.npy", run(nil, 2).stderr)
    assert.matches("matrix of 2 rows", run({1, 2, 3}, 2).stderr)
    assert.matches("NaN", run({{1}, {0 / 0}}, 2).stderr)
  end)
end)
