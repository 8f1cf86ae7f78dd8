local support = require "spec.support"

describe("examples/poisson.lua", function()
  it("finds the known solution", function()
    local result = support.run_file("examples/poisson.lua", {args = {16}})
    assert.equal(0, result.status, result.stderr)
    -- The mean of exp(sin x) is the Bessel function I0(1).
    support.close(math.exp(1) - 1.2660659 ^ 2, tonumber(result.stdout:match "0%) is (%S+)"), 1e-4)
  end)
end)
