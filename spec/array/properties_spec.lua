local support = require "spec.support"
local properties = require "spec.array.properties"

local names = {}
for name in pairs(properties) do names[#names + 1] = name end
table.sort(names)

local function most()
  return support.has "speed" and 70000 or 600
end

describe("arrays agree with plain Lua on", function()
  for _, name in ipairs(names) do
    it(name, function()
      math.randomseed(1)
      properties[name](most())
    end)
  end

  -- The style is read once for a context, from the environment.
  it("all of these in a GPU's code, with 64-bit indices", function()
    assert.equal(tostring(#names), support.output(([[
      local count = 0
      for _, check in pairs(require "spec.array.properties") do
        math.randomseed(2)
        check(%d)
        count = count + 1
      end
      print(count)]]):format(math.min(most(), 20000)),
      {env = {LUA_OPENCL_ARRAY_STYLE = "gpu wide"}, timeout = 600}))
  end)
end)
