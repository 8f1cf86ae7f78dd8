local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local fft = array.fft

local function needs_vkfft()
  local ok, problem = pcall(fft.rfft, array.new("float", {1, 2, 3, 4}))
  if not ok and tostring(problem):find "libvkfft%-dev" then pending "VkFFT is not built in" end
end

-- Rows of {re, im} pairs, which is how support.close can compare complex numbers.
local function pairs_of(x)
  local function convert(item)
    if type(item) == "number" then return {item, 0} end
    if item.re then return {item.re, item.im} end
    return support.list(#item, function(i) return convert(item[i]) end)
  end
  return convert(x:totable())
end

-- The first `count` terms of the transform, by its definition.
local function dft(row, sign, count)
  return support.list(count or #row, function(k)
    local re, im = 0, 0
    for j, z in ipairs(row) do
      local angle = sign * 2 * math.pi * (j - 1) * (k - 1) / #row
      re = re + z[1] * math.cos(angle) - z[2] * math.sin(angle)
      im = im + z[1] * math.sin(angle) + z[2] * math.cos(angle)
    end
    return {re, im}
  end)
end

local function along_rows(rows, ...)
  local result = {}
  for i, row in ipairs(rows) do result[i] = dft(row, ...) end
  return result
end

local function turned(rows)
  return support.list(#rows[1], function(j)
    return support.list(#rows, function(i) return rows[i][j] end)
  end)
end

local random = support.random(7)

local function noise(type, rows, columns)
  return array.new(type, support.list(rows, function()
    return support.list(columns, function()
      return type == "float" and random() or {re = random(), im = random()}
    end)
  end))
end

describe("array.fft", function()
  before_each(needs_vkfft)

  it("transforms a real plane and back, with a kernel for each axis", function()
    local x = noise("float", 16, 16)
    local before = x:totable()
    local spectrum = commands.expect(2, fft.rfftn, x)
    local want = turned(along_rows(turned(along_rows(pairs_of(x), -1, 9)), -1))
    support.close(want, pairs_of(spectrum), 1e-4)
    support.close(before, commands.expect(2, fft.irfftn, spectrum):totable())
    assert.same(before, x:totable())
    support.close(want, pairs_of(spectrum), 1e-4)
  end)

  it("keeps a row's NaN out of the next row", function()
    local x = array.new("float", {{0 / 0, 0, 0, 0}, {1, 2, 3, 4}})
    support.close({{10, 0}, {-2, 2}, {-2, 0}}, pairs_of(fft.rfft(x))[2])
  end)

  it("reads a view where it lies, and pads or cuts it", function()
    local x = noise("float", 3, 4)
    local row = pairs_of(x)[2]
    support.close(dft(row, -1, 3), pairs_of(commands.expect(1, fft.rfft, x[2])))
    support.close(dft(row, -1, 3), pairs_of(fft.rfft(x:reshape(12):slice{5, -1}, {n = 4})))
    row[4] = {0, 0}
    support.close(dft(row, -1, 3), pairs_of(fft.rfft(x[2]:slice{1, 3}, {n = 4})))
  end)

  it("scales as `norm` says", function()
    local x = array.new("float", {1, 1, 1, 1})
    for norm, first in pairs{backward = 4, ortho = 2, forward = 1} do
      support.close(first, fft.rfft(x, {norm = norm}):totable()[1].re)
    end
  end)

  it("runs a prime length in order on an out-of-order queue", function()
    support.needs "out_of_order"
    local _ <close> = cl.use(cl.queue{out_of_order = true})
    local z = noise("cfloat", 1, 17)
    local want, spectrum = along_rows(pairs_of(z), -1), fft.fft(z)
    z.buffer:fill{0, 0}
    support.close(want, pairs_of(spectrum))
  end)

  it("plans behind a closed gate without waiting", function()
    local context = cl.context()
    local _ <close> = cl.use(context)
    if cl.current_device().quirks.flush_blocks then pending "the driver runs commands in flush" end
    local z, gate = noise("cfloat", 1, 17), cl.user_event()
    local want = along_rows(pairs_of(z), -1)
    cl.barrier{gate}
    local spectrum = fft.fft(z)
    gate:complete()
    support.close(want, pairs_of(spectrum))
  end)

  it("plans again if the kernel that fills a table has failed", function()
    local layer = support.layer()
    if cl.current_device().quirks.failures_spread then pending "all later commands would fail" end
    local _ <close> = cl.use(cl.context())
    local z = noise("cfloat", 1, 17)
    layer.fail_command(1, {call = "clEnqueueNDRangeKernel"})
    support.raises(function() fft.fft(z):totable() end, "failed")
    pcall(cl.finish)
    support.close(along_rows(pairs_of(z), -1), pairs_of(fft.fft(z)))
  end)

  it("undoes a long real transform of a row that is not the first", function()
    support.needs "speed"
    local N = 4096
    local half = array.new("cfloat", support.list(2, function(row)
      return support.list(N // 2 + 1, function(k)
        return {re = k == row + 1 and N / 2 or 0, im = (k == 1 or k > N // 2) and 1000 or 0}
      end)
    end))
    support.close(support.list(N, function(j) return math.cos(4 * math.pi * (j - 1) / N) end),
      fft.irfft(half[2]):totable())
  end)

  it("keeps a plan, and frees it with its context", function()
    local layer = support.layer()
    local function live()
      cl.finish()
      for _ = 1, 2 do cl.trim_memory() end
      return layer.live()
    end
    local before = live()
    cl.with(cl.context(), function()
      local x = array.new("float", {1, 2, 3, 4})
      fft.rfft(x):totable()
      local buffers = layer.calls "clCreateBuffer"
      collectgarbage()
      assert.equal(0, commands.count(fft.rfft, x).build)
      assert.equal(buffers, layer.calls "clCreateBuffer")
    end)
    local after = live()
    for _, kind in ipairs{"context", "program", "kernel", "memory"} do
      assert.equal(assert(before[kind]), after[kind])
    end
  end)

  it("keeps the last 64 plans", function()
    -- A transform is one launch, and a new plan for a prime fills its tables with another.
    local script = [[
      local array = require "opencl.array"
      local function run(n) array.fft.fft(array.new("cfloat", ("\0"):rep(8 * 17 * n), {n, 17})) end
      for n = 1, 65 do run(n) end
      run(2)
      run(1)]]
    local launches = support.output(script, commands.on_stub "gpu 1024 64"):match "%d+"
    assert.equal(65 * 2 + 1 + 2, tonumber(launches))
  end)
end)

describe("array.fft, with no transform to do,", function()
  it("gives empty batches their shapes and types", function()
    local x = array.zeros("float", {0, 6})
    for name, want in pairs{
      fft = {"cfloat", 6}, rfft = {"cfloat", 4}, ihfft = {"cfloat", 4}, irfft = {"float", 10},
      hfft = {"float", 10},
    } do
      local result = fft[name](x)
      assert.same({want[1], {0, want[2]}}, {result.type, result.shape})
    end
  end)

  it("names each mistake", function()
    local x = array.zeros("float", {2, 0, 1})
    for words, mistake in pairs{
      ["x: expected"] = function() fft.fft{1, 2} end,
      ["axis 2 of shape {2, 0, 1} is too short"] = function() fft.fftn(x) end,
      ["axis 3 of shape {2, 0, 1} is too short"] = function() fft.irfft(x) end,
      ["axis 4 is out of range"] = function() fft.fft(x, 4) end,
      ["n: "] = function() fft.fft(x, {n = 0}) end,
      ["ortho"] = function() fft.fft(x, {norm = "none"}) end,
      ["listed twice"] = function() fft.fftn(x, {axes = {1, -3}}) end,
      ["2 lengths for 1 axes"] = function() fft.fftn(x, {axes = {1}, s = {2, 2}}) end,
      ["expected a real array"] = function() fft.rfft(x:astype "cfloat") end,
      ["needs an axis"] = function() fft.rfftn(x, {axes = {}}) end,
      ["too large"] = function() fft.fft(array.zeros("cfloat", 4), {n = 1 << 40}) end,
      ["a float type"] = function() fft.fftfreq("int", 4) end,
      ["cannot be 0"] = function() fft.rfftfreq("float", 4, {d = 0}) end,
    } do
      assert.matches("fft_spec.lua:%d+: array%.fft%.", support.raises(mistake, words))
    end
  end)
end)
