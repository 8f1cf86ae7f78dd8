-- examples/share.lua on this machine's own devices. remote.lua runs it on servers.
local check_share = require "spec.remote.share"
local cl = require "opencl"
local support = require "spec.support"

local function sieve(limit)
  local crossed, primes = {}, 0
  for n = 2, limit do
    if not crossed[n] then
      primes = primes + 1
      for multiple = n * n, limit, n do crossed[multiple] = true end
    end
  end
  return primes
end

describe("the sharing example", function()
  it("counts the primes that a sieve does", function()
    for _, limit in ipairs{2, support.has "speed" and 100003 or 4099} do
      assert.equal(#cl.devices(), #check_share(limit, sieve(limit)))
    end
  end)

  it("refuses a bad limit", function()
    local result = support.run_file("examples/share.lua", {args = {"many"}})
    assert.matches("LIMIT must be a whole number", result.stderr)
  end)
end)
