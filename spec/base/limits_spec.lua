local support = require "spec.support"

-- Each call runs in a child, which must refuse it without its memory growing.
local harness = [[
  local cl, process = require "opencl", require "spec.process"
  local add = cl.program_file "spec/support/common.cl".kernels.add
  local buffer, host = cl.buffer("int", 4), cl.host("int", 4)
  local function long(n) return setmetatable({}, {__len = function() return n end}) end
  local before = process.peak_bytes()
  local function refused(...)
    local ok, problem = pcall(...)
    if ok or type(problem) ~= "string" then
      print("line " .. debug.getinfo(2).currentline, problem, select(2, ...))
    end
  end
  %s
  if process.peak_bytes() - before > 100 << 20 then print "memory grew" end
  assert(buffer:read()[1] == 0)]]

local function all_refused(calls)
  assert.equal("", support.output(harness:format(calls), {timeout = 60}))
end

describe("a limit", function()
  it("refuses huge, negative, fractional and NaN sizes", function()
    all_refused [[
      for _, n in ipairs{-1, 0.5, 0 / 0, 1 / 0, -1 / 0, 2 ^ 63, 2 ^ 46, 1 << 61, 1 << 62,
                         math.maxinteger, math.mininteger} do
        for _, make in ipairs{cl.buffer, cl.host, cl.svm, cl.pipe} do
          refused(make, "double16", n)
        end
        refused(cl.buffer, "int", long(n))
        refused(cl.host, "int", long(n))
        refused(buffer.write, buffer, long(n))
        refused(buffer.sub, buffer, 3, n == -1 and 1 or n)
        refused(buffer.read, buffer, {rect = {size = {n, n}}})
        refused(cl.image, {size = {n, n}})
        refused(cl.image, {size = {1, 1}, layers = n})
        refused(cl.struct, "S", {{"a", "int", n}})
        refused(cl.struct, "S", long(n))
        refused(cl.wait, long(n))
        refused(cl.program, long(n))
        refused(cl.context, long(n))
        refused(add, {n, n}, buffer, 1, 1)
        refused(add, {1, group = n}, buffer, 1, 1)
        refused(add, {2, offset = n == 2 ^ 46 and -1 or n}, buffer, 1, 1)
      end]]
  end)

  it("refuses tables that contain themselves", function()
    all_refused [[
      local loop = {}
      loop[1], loop[2], loop.a, loop.size, loop.after = loop, loop, loop, loop, loop
      refused(cl.buffer, "int2", loop)
      refused(cl.host, cl.struct("S", {{"a", "int", 2}}), loop)
      refused(cl.struct, "S", loop)
      refused(cl.wait, loop)
      refused(cl.program, loop)
      refused(cl.program, "", {defines = loop})
      refused(cl.program, "", {types = loop})
      refused(cl.program, "", {includes = loop})
      refused(cl.migrate, loop)
      refused(cl.use, loop)
      refused(host.fill, host, loop)
      refused(buffer.read, buffer, {rect = {size = loop}})
      refused(add, loop, buffer, 1, 1)]]
  end)

  it("refuses structs that nest too deeply or grow too large", function()
    all_refused [[
      refused(function()
        local inner = "char"
        for depth = 1, 33 do inner = cl.struct("S" .. depth, {{"a", inner}}) end
      end)
      refused(cl.struct, "Big", {{"a", cl.struct("Row", {{"a", "int", 1 << 20}}), 1 << 20}})]]
  end)

  it("lets deep chains of ranges and events come and go", function()
    all_refused [[
      local range, part, event = buffer, host, cl.marker()
      for _ = 1, 100000 do range, part = range:sub(1):view "int", part:sub(1) end
      for _ = 1, 5000 do event = cl.marker{event} end
      event:wait()
      range, part, event = nil, nil, nil
      collectgarbage()]]
  end)
end)
