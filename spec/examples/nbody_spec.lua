local support = require "spec.support"

describe("examples/nbody.lua", function()
  it("turns potential energy into motion, and keeps the total", function()
    local result = support.run_file("examples/nbody.lua", {args = {16, 100}})
    assert.equal(0, result.status, result.stderr)
    local rows = {}
    for kinetic, total in result.stdout:gmatch "kinetic +(%S+).-total +(%S+)" do
      rows[#rows + 1] = {kinetic = tonumber(kinetic), total = tonumber(total)}
    end
    assert.equal(3, #rows)
    assert.is_true(rows[3].kinetic > 2 * rows[1].kinetic)
    support.close(rows[1].total, rows[3].total, 1e-3)
  end)

  it("explains its arguments", function()
    assert.matches("usage", support.run_file("examples/nbody.lua", {args = {"many"}}).stderr)
  end)
end)
