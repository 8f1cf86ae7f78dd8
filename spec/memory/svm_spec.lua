local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("shared virtual memory", function()
  it("gives way to a buffer in a kernel whose handle other code has", function()
    support.needs "svm"
    local kernel = cl.program "kernel void one(global int *x) { *x = 1; }".kernels.one
    local handle, buffer = kernel.handle, cl.buffer("int", 1)
    kernel:run(1, cl.svm("int", 1))
    collectgarbage()
    kernel(1, buffer)
    assert.same({1}, buffer:read())
    assert.equal(handle, kernel.handle)
  end)

  it("is tracked in every launch once its address has been read", function()
    support.needs "svm"
    local array = require "opencl.array"
    local poke = support.kernels "kernel void poke(ulong at) { *(global int *)at += 50; }".poke
    local data, gate = cl.svm("int", {1}), cl.user_event()
    local doubled = array.wrap(data) * 2
    poke({1, queue = cl.queue(), after = gate}, data.address)
    raises(function() data:read() end, "gate")
    gate:complete()
    assert.same({51, 2}, {data:read()[1], doubled[1]})
  end)

  it("is used like a buffer", function()
    support.needs "svm"
    local svm, buffer = cl.svm("int", {1, 2, 3, 4, 5}), cl.buffer("int", 5)
    svm:sub(1, 3):copy_to(svm:sub(2))
    svm:sub(5):fill(9)
    support.common().add({1, queue = cl.queue()}, svm:sub(2, 3), 2, 10)
    assert.same({1, 11, 12, 3, 9}, svm:read())
    svm:copy_to(buffer)
    buffer:sub(4):copy_to(svm)
    do
      local host <close> = svm:sub(3):map "rw"
      host[1] = host[1] + 1
    end
    svm:sub(4):write{7}
    cl.migrate{svm}:wait()
    assert.same({3, 9, 13, 7, 9}, select(2, svm:enqueue_read()):totable())
    assert.same({3, 13}, svm:read{rect = {size = {1, 2}, from_shape = {2, 2}}})
    assert.same({{0, 0}, {}}, {cl.svm("int", 2):read(), cl.svm("int", 0):read()})
  end)

  it("takes turns with plain buffers as one kernel's argument", function()
    support.needs "svm"
    local svm, buffer = cl.svm("int", 1), cl.buffer("int", 1)
    for _, memory in ipairs{buffer, svm, buffer, svm, buffer:sub(1, 1)} do
      support.common().add(1, memory, 1, 1)
    end
    assert.same({3, 2}, {buffer:read()[1], svm:read()[1]})
  end)

  it("is reached through stored pointers, in order, when listed under uses", function()
    support.needs "svm"
    local kernels = cl.program([[
      kernel void point(global ulong *slot, global int *to) { *slot = (ulong)to; }
      kernel void follow(global const ulong *slot) { *(global int *)*slot += 1; }]]).kernels
    local slot, target = cl.svm("ulong", 1), cl.svm("int", 1)
    kernels.point(1, slot, target)
    support.slow_store(target, 41)
    kernels.follow({1, uses = {target}, queue = cl.queue()}, slot)
    assert.same({42}, target:read())
    raises(function() kernels.follow({1, uses = {cl.buffer("int", 1)}}, slot) end, "uses")
  end)

  it("outlives its release while a command needs it", function()
    support.needs "svm"
    local svm, buffer = cl.svm("int", 2 ^ 20), cl.buffer("int", 2 ^ 20)
    support.slow_store(svm, 5)
    svm:copy_to(buffer)
    svm:release()
    assert.same({5, 0}, buffer:sub(1, 2):read())
  end)
end)

describe("a pipe", function()
  it("carries values from one kernel to the next", function()
    support.needs "pipes"
    local kernels = cl.program([[
      kernel void produce(write_only pipe int to) {
        for (int i = 1; i <= 4; i++) write_pipe(to, &i);
      }
      kernel void consume(read_only pipe int from, global int *sum) {
        for (int value; read_pipe(from, &value) == 0;) *sum += value;
      }]], {options = "-cl-std=CL2.0"}).kernels
    local pipe, sum = cl.pipe("int", 8), cl.buffer("int", 1)
    assert.same({4, 8}, {pipe.packet_size, pipe.max_packets})
    kernels.produce(1, pipe)
    kernels.consume({1, queue = cl.queue()}, pipe, sum)
    assert.same({10}, sum:read())
    raises(function() kernels.produce(1, sum) end, "pipe")
    raises(function() kernels.produce(1, cl.pipe("char", 8)) end, "char", "int")
    raises(function() cl.pipe("int", 0) end, 0)
  end)
end)
