local support = require "spec.support"

local SIZE, STEPS = 24, 12

local function diffused()
  local plate = support.list(SIZE * SIZE, function(i)
    local x, y = (i - 1) % SIZE * 2 / (SIZE - 1) - 1, (i - 1) // SIZE * 2 / (SIZE - 1) - 1
    return math.abs(math.sqrt((x - 0.2) ^ 2 + y ^ 2) - 0.5) < 0.1 and 1 or 0
  end)
  for _ = 1, STEPS do
    local old = plate
    plate = support.list(#old, function(i)
      if i <= SIZE or i > #old - SIZE or i % SIZE <= 1 then return 0 end
      return 0.2 * (old[i] + old[i - 1] + old[i + 1] + old[i - SIZE] + old[i + SIZE])
    end)
  end
  return plate
end

describe("examples/heat.lua", function()
  it("draws the plate that plain Lua computes", function()
    local folder <close> = support.folder()
    local path, plate = folder.path .. "/heat.png", diffused()
    local result = support.run_file("examples/heat.lua", {args = {path, SIZE, STEPS}})
    assert.equal(0, result.status, result.stderr)
    local hottest = math.max(table.unpack(plate))
    support.close(hottest, tonumber(result.stdout:match "point is at (%S+)"), 2e-5)

    -- Seven bytes of headers come before the stored rows, and one before each.
    local rows = support.read_file(path):match "IDAT.......(.*)"
    for i, heat in ipairs(plate) do
      assert.is_true(math.abs(rows:byte(i + (i - 1) // SIZE + 1) - 255 * heat / hottest) < 0.51, i)
    end
  end)

  it("explains its arguments", function()
    assert.matches("usage", support.run_file("examples/heat.lua", {args = {"x.png", 3}}).stderr)
  end)
end)
