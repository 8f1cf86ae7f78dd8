local support = require "spec.support"

describe("a failure at any step", function()
  it("gives a clean error, leaks nothing and leaves the objects usable", function()
    support.layer()
    local result = support.run_file("spec/faults/sweep.lua", {
      args = {"stride=3", "slow=0"}, timeout = 200,
    })
    assert(result.status == 0, result.stdout .. result.stderr)
    assert.matches("%d%d driver calls, %d%d+ commands and %d%d+ Lua", result.stdout)
    assert.not_matches("test layer:", result.stderr)
  end)
end)
