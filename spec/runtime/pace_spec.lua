local cl = require "opencl"
local support = require "spec.support"

-- Counts commands, and times nothing: the child's kernel takes 50 ms, however fast the device is.
local function most_pending(quirks, warming)
  support.needs "speed"
  if cl.current_device().quirks.short_loops then pending "no kernel is slow enough there" end
  return tonumber(support.output([[
    local cl = require "opencl"
    local slow = cl.program_file "spec/support/common.cl".kernels.slow_store
    local buffer = cl.buffer("int", 1)
    local function seconds(rounds)
      local least = math.huge
      for _ = 1, 3 do
        local started = cl.clock()
        slow:run(1, buffer, rounds, 1)
        least = math.min(least, cl.clock() - started)
      end
      return least
    end
    local rounds = 1000
    while seconds(rounds) < 0.01 do rounds = 2 * rounds end
    rounds = math.floor(rounds * 0.05 / seconds(rounds))
    local add = cl.program_file "spec/support/common.cl".kernels.add
    for _ = 1, tonumber(...) do add(1, buffer, 1, 1) end
    local marks, done, most = {}, 0, 0
    slow = cl.program_file "spec/support/common.cl".kernels.slow_store
    for i = 1, 24 do
      marks[i] = slow:enqueue(1, buffer, rounds, 1)
      while done < i and marks[done + 1].done do done = done + 1 end
      most = math.max(most, i - done)
    end
    print(most)]], {args = {warming}, env = {LUA_OPENCL_QUIRKS = quirks}}))
end

describe("a loop that outruns its device", function()
  it("gets less than a second ahead, also after many quick commands", function()
    for _, most in ipairs{most_pending("", 0), most_pending("failures_spread", 20000)} do
      assert(most >= 2 and most < 20, most)
    end
  end)

  it("does not wait for commands behind another library's user event", function()
    support.needs "threads"
    assert.equal("1", support.output([[
      local cl, foreign = require "opencl", require "spec.foreign"
      local buffer = cl.buffer("int", 1)
      local gate = foreign.user_event(cl.current_context().handle)
      buffer:fill(0, {after = cl.adopt("event", gate)})
      for _ = 1, 100 do buffer:fill(1) end
      foreign.complete(gate)
      foreign.release("event", gate)
      print(buffer:read()[1])]], {timeout = 20}))
  end)
end)
