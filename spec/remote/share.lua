-- Runs the example, checks its answer and its progress bar, and gives each device's percentage.
local assert = require "luassert"
local support = require "spec.support"

return function(limit, primes, env)
  local result = support.run_file("examples/share.lua", {args = {limit}, env = env})
  assert.equal(0, result.status, result.stderr)
  assert.not_matches("test layer:", result.stderr)
  assert.matches("#] 100%%\n", result.stderr)
  assert.matches(("^%d primes up to %d,"):format(primes, limit), result.stdout)
  local shares, total = {}, 0
  for share in result.stdout:gmatch "([%d.]+)%% on device" do
    shares[#shares + 1], total = tonumber(share), total + share
  end
  support.close(100, total, 0.01)
  return shares
end
