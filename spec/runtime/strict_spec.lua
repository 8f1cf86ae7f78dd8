-- What OpenCL leaves undefined, and every driver here lets pass: see support/layer/strict.c.
local support = require "spec.support"

local PRELUDE = [[
  local cl, layer = require "opencl", require "spec.layer"
  layer.pose "strict"
  local function show(buffer) print(table.concat(buffer:read(), " ")) end
]]

local function on_strict_driver(expected, source)
  return function()
    support.layer()
    assert.equal(expected .. "\nnil",
      support.output(PRELUDE .. source .. "\nprint(layer.misuse())"))
  end
end

describe("on a strict driver", function()
  it("the rest of a buffer can be used while a part is mapped", on_strict_driver("7 8 9 9", [[
    local buffer = cl.buffer("int", {1, 2, 3, 4})
    local first, second = buffer:sub(1, 1):map(), buffer:sub(2, 2):map()
    first[1], second[1] = first[1] + 6, 8
    buffer:sub(3):fill(9)
    first:release()
    second:release()
    show(buffer)]]))

  it("an upload follows the download into its memory", on_strict_driver("5", [[
    local slow = cl.program_file "spec/support/common.cl".kernels.slow_store
    local a, b, host = cl.buffer("int", 1), cl.buffer("int", 1), cl.host("int", 1)
    slow(1, a, cl.current_device().name:find "Oclgrind" and 10 or 5e4, 5)
    a:enqueue_read(host)
    b:write(host)
    show(b)]]))

  it("nothing is released while commands wait for a gate", on_strict_driver("true\t0\n3", [[
    local kept, gate = cl.buffer("int", 1), cl.user_event()
    local before = layer.live().memory
    kept:fill(3, {after = gate})
    cl.buffer("int", 1, {init = false}):release()
    cl.queue():release()
    cl.program "kernel void k(global int *x) {}":release()
    local waiting = layer.live().memory > before
    gate:complete()
    print(waiting, layer.live().memory - before)
    show(kept)]]))

  it("a launch never has a buffer beside its sub-buffer", on_strict_driver("4", [[
    local copy = cl.program "kernel void k(global const int *a, global int *b) { *b = *a + 1; }"
      .kernels.k
    local buffer = cl.buffer("int", 2048)
    local front, back = buffer:sub(1, 1024), buffer:sub(1025)
    front:fill(2)
    copy(1, front, back)
    copy(1, back, front)
    show(buffer:sub(1, 1))]]))

  it("a kernel may read a buffer of any access without saying const", on_strict_driver("3", [[
    local add = cl.program "kernel void k(global int *a, global const int *b) { a[1] = *a + *b; }"
      .kernels.k
    local copy = cl.program "kernel void k(global int *a, global int *b) { *b = *a; }".kernels.k
    local out = cl.buffer("int", 2, {access = "w"})
    copy(1, cl.buffer("int", {1}, {access = "r"}), out)
    add(1, out, cl.buffer("int", {2}, {access = "w"}))
    show(out:sub(2))]]))
end)

describe("a buffer", function()
  local cl = require "opencl"

  it('of access "r" is refused for a parameter that the kernel writes', function()
    local kernels = cl.program[[
      #define PUT(p) p[0] = 1
      kernel void plain(global const int *a /* , b */, global int * restrict b) { PUT(b); }
      kernel void counting(global const int *a, global int *b) { ++*b; }]].kernels
    local buffer = cl.buffer("int", 2, {access = "r"})
    for _, kernel in pairs(kernels) do
      support.raises(function() kernel(1, cl.null, buffer:sub(1, 1)) end, "argument 2", "writes",
        '"r"')
    end
    assert.same({0, 0}, buffer:read())
  end)

  it("is not used on another queue while a kernel has a sub-buffer of it", function()
    support.needs "speed"
    local buffer = cl.buffer("int", 2048)
    cl.finish()
    local stored = support.slow_store(buffer:sub(1025), 1)
    buffer:sub(1, 4):read{queue = cl.queue()}
    assert.is_true(stored.done)
  end)

  it("is freed after all if a gate stays closed while many are dropped", function()
    support.layer()
    -- Oclgrind's check for races would take gigabytes, and a minute.
    assert.equal("true", support.output([[
      local cl, layer = require "opencl", require "spec.layer"
      cl.buffer("int", 1):fill(1, {after = cl.user_event(), queue = cl.queue()})
      for _ = 1, 100 do cl.buffer("byte", 8 << 20, {init = false}):release() end
      print(layer.bytes() < 300 << 20)]], {env = {OCLGRIND_DATA_RACES = false}}))
  end)
end)
