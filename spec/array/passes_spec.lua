-- How many passes over memory array code takes.
local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local model = require "spec.array.model"
local support = require "spec.support"

local expect = commands.expect
local ROWS = {axis = 2, keep = true}

local function numbers(type, shape)
  local random = support.random(#shape + shape[1])
  return model.pair(type, shape, function() return random(-9, 9) end)
end

local function add(a, b) return a + b end

describe("one kernel computes", function()
  local function each_row(m, fn)
    local rows = {}
    for i = 1, m.shape[1] do rows[i] = fn(model.values(model.slice(m, i, {1, m.shape[2]}))) end
    return rows
  end

  local function each(row, fn)
    return support.list(#row, function(i) return fn(row[i], i) end)
  end

  it("a softmax, for rows of any length that fits a group", function()
    local long = support.has "speed" and support.has "usual groups"
    for _, shape in ipairs{{5, 67}, long and {3, 4095} or nil} do
      local x, m = numbers("float", shape)
      local e = (x - x:max(ROWS)):exp()
      support.close(each_row(m, function(row)
        local exps = each(row, math.exp)
        local sum = model.sum(exps)
        return each(exps, function(v) return v / sum * shape[2] end)
      end), expect(1, array.eval, e / e:sum(ROWS) * shape[2]):totable())
    end
  end)

  it("a layer norm, and each row's deviation with it", function()
    local x, m = numbers("float", {7, 64})
    local gain, gains = numbers("float", {64})
    local deviation = x:std(ROWS)
    local y = expect(1, array.eval, (x - x:mean(ROWS)) / deviation * gain, deviation)
    local deviations = {}
    support.close(each_row(m, function(row)
      local mean = model.sum(row) / #row
      local std = math.sqrt(model.sum(each(row, function(v) return (v - mean) ^ 2 end)) / #row)
      deviations[#deviations + 1] = {std}
      return each(row, function(v, i) return (v - mean) / std * gains.cells[i][1] end)
    end), y:totable())
    support.close(deviations, deviation:totable())
  end)

  it("a row's share of its sum, written over the row", function()
    local x = array.new("float", {{1, 3}, {2, 2}, {9, 9}})
    local rows, one = x:slice{1, 2}, array.new("float", {{1, 3}})
    expect(1, function() rows:assign(rows / rows:sum(ROWS)) end)
    assert.same({{0.25, 0.75}, {0.5, 0.5}, {9, 9}}, x:totable())
    assert.same({{0.25, 0.75}}, expect(1, array.eval, one / one:sum(ROWS)):totable())
  end)

  it("several reductions of one array, and a map of it", function()
    local x, m = numbers("int", {9, 20})
    local least, place, sum, twice = expect(1, array.eval, x:min(1), x:argmax(1), x:sum(1), x + x)
    model.check(model.reduce(m, model.min, 1), least)
    model.check(model.reduce(m, model.argmax, 1), place)
    model.check(model.reduce(m, model.sum, 1), sum)
    model.check(model.map(add, m, m), twice)
  end)

  it("assignments that share inputs or read each other, in each round of a loop", function()
    for _, whole in ipairs{true, false} do
      local function new(values)
        local x = array.new("int", whole and values or {0, 0, 0, 0, 0, table.unpack(values)})
        return whole and x or x:slice{6, 7}
      end
      local w, m, v, g = new{1, 2}, new{0, 0}, new{0, 0}, new{1, -1}
      expect(2, function()
        for _ = 1, 2 do
          local gradient = g * w
          m:assign(m + gradient)
          v:assign(v + gradient * gradient)
          w:assign(w + m + v)
        end
      end)
      assert.same({{17, 18}, {4, -6}, {10, 20}}, {w:totable(), m:totable(), v:totable()})
    end
  end)

  it("several rounds of element-wise updates to large arrays", function()
    support.needs "speed"
    local x, v = array.eval(array.range("int", 1, 1 << 15), array.ones("int", 1 << 15))
    local earlier
    local function run(rounds)
      for round = 1, rounds do
        v:assign(v - x)
        x:assign(x + v)
        if round == 2 then earlier = x * 1 end
      end
      cl.flush()
    end
    expect(1, run, 7) -- it has a period of 6
    assert.same({{1, 1}, {0, -1}, {0, -1}},
      {x:slice{1, 2}:totable(), v:slice{1, 2}:totable(), earlier:slice{1, 2}:totable()})
    expect(3, run, 24)
    local function smooth()
      for _ = 1, 3 do x:assign(x + x:slice{-1, 1, -1}) end
      cl.flush()
    end
    expect(3, smooth)
  end)

  it("a stencil into its own array, which views and earlier values see rightly", function()
    for _, shape in ipairs{{40}, {9, 35}, {5, 6, 7}} do
      local x, m = numbers("int", shape)
      local function part(slice, of, shift)
        return slice(of, table.unpack(support.list(#shape, function(axis)
          return {2 + shift, shape[axis] - 1 + shift}
        end)))
      end
      local old, flat, was = x + x, x:reshape(-1), model.map(add, m, m)
      expect(1, function()
        part(x.slice, x, 0):assign(part(x.slice, x, -1) + part(x.slice, x, 1))
      end)
      model.assign(part(model.slice, m, 0),
        model.map(add, part(model.slice, m, -1), part(model.slice, m, 1)))
      model.check(model.reshape(m, {x.size}), flat)
      model.check(was, old)
    end
  end)

  it("an update of a slice from itself, however small a part it is", function()
    local x = array.wrap(cl.buffer("int", 100000))
    local v, w = x:slice{11, 13}, array.new("int", {1, 2, 3})
    local seen = {}
    expect(3, function()
      for i = 1, 3 do
        seen[i] = v * 2
        v:assign(v - w)
      end
    end)
    assert.same({{0, -3, -6, -9, 0}, {-2, -4, -6}}, {x:slice{10, 14}:totable(), seen[2]:totable()})
  end)

  it("an expression with a take in it, where the indices' bounds are known", function()
    local x, loose = array.new("int", {10, 20, 30}), array.new("int", {7, -2, 0}) * 1000003
    local drawn, listed = array.integers("int", 3, 2, 2), array.new("int", {3, -3, 1})
    for want, indices in pairs{
      [{21, 21, 21}] = drawn, [{31, 11, 11}] = listed, [{21, 21, 11}] = loose % 3 + 1,
      [{31, 11, 11}] = loose:clamp(1, 3), [{31, 21, 11}] = array.range("int", 3, 1, -1),
    } do
      assert.same(want, expect(1, function() return (x:take(indices) + 1):eval() end):totable())
    end
  end)

  it("a stencil on a padded array", function()
    local x = array.new("int", {1, 2, 3})
    local padded = x:pad(1, {mode = "wrap"})
    assert.same({5, 4, 3}, expect(1, array.eval, padded:slice{1, 3} + padded:slice{3, 5}):totable())
  end)
end)

describe("indices whose bounds are not known", function()
  it("are checked at the call, once until they are written", function()
    local x, at = array.new("int", {10, 20}), array.new("float", {2, 1}):astype "int":eval()
    assert.equal(1, commands.count(x.take, x, at).kernel)
    expect(0, x.take, x, at)
    support.raises(function() x:slice{1, 1}:take(at) end, 2, 1)
    at[1] = 3
    support.raises(function() x:take(at) end, 3, 2)
  end)

  it("are not checked for ever when a loop shifts the same integers", function()
    local x = array.new("float", {10, 20, 30})
    local ids = array.new("float", {2, 0, 1}):astype "int":eval()
    local function picked(shift) return x:take(ids + shift):eval() end
    for _ = 1, 2 do picked(1) end
    assert.same({30, 10, 20}, expect(1, picked, 1):totable())
    support.raises(function() picked(2) end, "4 is out of range")
    assert.same({30, 10, 20}, picked(-3):totable())
    ids[2] = 7
    support.raises(function() picked(1) end, "8 is out of range")
    for _ = 1, 2 do x:take(ids % 2 + 1) end
    ids.buffer:write{-1, 0, 0}
    support.raises(function() picked(1) end, "0 is out of range")
  end)

  it("include those that may have wrapped, or be 0", function()
    local x = array.zeros("int", 300)
    support.raises(function() x:take(array.new("int", {5}):astype "uchar" + 251) end, "indices", 0)
    support.raises(function() x:take(array.new("int", {-1, 0, 1})) end, "indices", 0)
    support.raises(function() x:take(array.range("int", 0, 9) % 5) end, "indices", 0)
    support.raises(function() x:take(array.range("int", 1, 301)) end, "indices", 301)
  end)
end)

describe("a part of a deferred array", function()
  it("is computed without the rest", function()
    local line = array.range("int", 1, 30000):eval()
    local products = line:reshape{-1, 1} * line
    local before = cl.memory_stats().live_bytes
    assert.same({60, 90}, products[30]:slice{2, 3}:totable())
    assert.equal(29999 * 7, products:get(-2, 7))
    assert.equal(6 * 2, (products:transpose():slice({1, 3}, 1) * 2):sum())
    assert.is_true(cl.memory_stats().live_bytes < before + 1e5)
  end)

  it("is still a view of it", function()
    local y = array.range("int", 1, 10000) * 2
    local part = y:slice{1, 2}:eval()
    assert.equal(0, commands.count(part.eval, part).kernel)
    y[1] = 5
    part[2] = 6
    assert.same({{5, 6}, {5, 6, 6}}, {part:totable(), y:slice{1, 3}:totable()})
  end)

  it("leads to all of it, once many parts have been asked for", function()
    local y = array.range("int", 1, 20000) * 2
    local counts = commands.count(function()
      for i = 1, 200 do assert.same({2 * i, 2 * i + 2}, y:slice{i, i + 1}:totable()) end
    end)
    assert.is_true(counts.kernel < 20, counts.kernel)
  end)

  it("is stored first if stencils would compute it many times over", function()
    local u = array.ones("int", 64):eval()
    for _ = 1, 12 do u = u:slice{1, -3} * 2 + u:slice{2, -2} * 3 - u:slice{3, -1} * 4 end
    local counts, values = commands.count(u.totable, u)
    assert.same(support.list(40, function() return 1 end), values)
    assert.is_true(counts.kernel >= 6 and counts.build <= 3, tostring(counts.report))
  end)
end)

describe("an assignment that waits", function()
  it("is queued before any other command, on the queue that was current", function()
    local x, other, gate = array.new("int", {1, 2}), cl.queue(), cl.user_event()
    x:assign(x + x)
    cl.current_queue():barrier{gate}
    assert.same({2, 4}, cl.with(other, x.totable, x))
    x:assign(x + x)
    support.raises(function() cl.with(other, x.totable, x) end, "gate")
    gate:complete()
    assert.same({4, 8}, x:totable())
  end)

  it("is seen through the buffer, and through other arrays of it", function()
    local buffer = cl.buffer("int", {1, 2})
    local x, alias, y = array.wrap(buffer), array.wrap(buffer), array.wrap(cl.buffer("int", 2))
    expect(1, function()
      local shared = x + x
      x:assign(shared)
      y:assign(shared + 1)
    end)
    x:assign(x + x)
    assert.same({4, 8}, buffer:read())
    x:assign(x + x)
    alias:assign(alias + y)
    assert.same({11, 21}, x:totable())
  end)

  local function fail_to_queue(target, times)
    target:assign(target + target)
    support.layer().fail_call(1, {call = "clEnqueueNDRangeKernel", code = -30, times = times})
    cl.flush()
    support.layer().reset()
  end

  it("is not lost if queueing it fails, which is reported as a failed command", function()
    local x = array.new("int", {1, 2, 3})
    for _, target in ipairs{x, x:slice{2, 3}} do
      fail_to_queue(target, 1)
      cl.finish()
      fail_to_queue(target, 100)
      support.raises(cl.finish, "CL_INVALID_VALUE", "a command failed")
      cl.finish()
    end
    assert.same({4, 32, 48}, x:totable())
  end)

  it("leaves a buffer's bytes unreadable if queueing it fails", function()
    local buffer = cl.buffer("int", {1, 2, 3})
    local part = array.wrap(buffer):slice{2, 3}
    fail_to_queue(part, 100)
    support.raises(cl.finish, "CL_INVALID_VALUE")
    support.raises(function() buffer:read() end, "was to write this memory failed")
    collectgarbage() -- or the old value would be saved for the sum that read it
    part:assign(7)
    assert.same({1, 7, 7}, buffer:read())
  end)
end)
