local support = require "spec.support"

describe("examples/options.lua", function()
  it("agrees with the formula, and prices the average lower", function()
    local result = support.run_file("examples/options.lua",
      {args = {support.has "speed" and 100000 or 300}, timeout = 300})
    assert.equal(0, result.status, result.stderr)
    local european, margin, asian, formula = result.stdout:match(
      "European call +(%S+) %+%- (%S+)\nAsian call +(%S+) .*Black%-Scholes +(%S+)")
    support.close(8.0214, tonumber(formula), 1e-4)
    assert.is_true(math.abs(european - formula) < 4 * margin, result.stdout)
    -- Turnbull and Wakeman's approximation, which is good to a few hundredths here.
    assert.is_true(math.abs(asian - 3.59) < 0.03 + 2 * margin, result.stdout)
  end)

  it("explains its argument", function()
    assert.matches("usage", support.run_file("examples/options.lua", {args = {"many"}}).stderr)
  end)
end)
