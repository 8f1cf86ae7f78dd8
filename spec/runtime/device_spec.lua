local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("devices", function()
  it("are listed by platform, and all together", function()
    local all = {}
    for _, platform in ipairs(cl.platforms()) do
      assert.matches("^OpenCL %d", platform.version)
      assert.matches(platform.name, tostring(platform), 1, true)
      for _, device in ipairs(platform.devices) do
        assert.equal(platform, device.platform)
        all[#all + 1] = device
      end
    end
    assert.same(all, cl.devices())
  end)

  it("have their queries as fields", function()
    local device = cl.current_device()
    local info = device:info()
    assert.equal(device.name, info.name)
    assert.equal("integer", math.type(device.max_compute_units))
    assert.equal(device.max_work_item_dimensions, #device.max_work_item_sizes)
    assert.is_true(device.available)
    assert.is_string(device.driver_version)
    assert.is_true(device.single_fp_config.inf_nan)
    assert.is_true(device.global_mem_size >= device.max_mem_alloc_size)
    assert.is_nil(device.parent_device)
    assert.matches(device.name, tostring(device), 1, true)
    raises(function() return device.max_compute_unit end, "max_compute_unit")
  end)

  it("are selected by type, index, or part of a name in any case", function()
    local device = cl.current_device()
    local function selects(selector)
      for _, match in ipairs(cl.devices(selector)) do
        if match == device then return true end
      end
      return false
    end
    assert.is_true(selects(device.type))
    assert.is_true(selects(device.name:sub(2, -2):upper()))
    assert.is_true(selects(device.platform.name:lower()))
    assert.is_false(selects "no such device")
    assert.is_false(selects ".*")
    assert.equal(cl.devices()[1], cl.device(1))
    assert.equal(cl.devices("gpu")[1] or cl.devices()[1], cl.device())
  end)

  it("are listed in the error when nothing matches", function()
    raises(function() cl.device "no such device" end, "no such device", cl.device().name)
    raises(function() cl.device(99) end, 99, cl.device().name)
    raises(function() cl.device(0) end, 0)
    raises(function() cl.device(true) end, "true")
  end)

  it("are chosen by LUA_OPENCL_DEVICE at first use", function()
    local function choice(selector)
      return support.run('io.write(require "opencl".current_device().name)',
        {env = {LUA_OPENCL_DEVICE = selector}})
    end
    local last = cl.devices()[#cl.devices()]
    assert.equal(last.name, choice(#cl.devices()).stdout)
    assert.equal(last.name, choice(last.name:upper()).stdout)
    assert.equal(cl.device().name, choice("").stdout)
    assert.matches("LUA_OPENCL_DEVICE", choice("no such device").stderr)
  end)
end)

describe("sub-devices", function()
  it("split a device equally or by counts", function()
    support.needs "sub_devices"
    local device = cl.current_device()
    local parts = device:partition{equally = 1}
    assert.equal(device.max_compute_units, #parts)
    assert.equal(device, parts[1].parent_device)
    assert.equal(1, parts[2].max_compute_units)
    assert.equal(2, #device:partition{counts = {1, 1}})
  end)

  it("work as the current device", function()
    support.needs "sub_devices"
    local part = cl.current_device():partition{equally = 1}[1]
    local _ <close> = cl.use(part)
    assert.equal(part, cl.current_device())
    assert.same({4, 5}, cl.buffer("int", {4, 5}):read())
  end)

  it("have working images, or say that they have none", function()
    support.needs "sub_devices"
    local _ <close> = cl.use(cl.current_device():partition{equally = 1}[1])
    local ok, image = pcall(cl.image, {size = {1, 1}, data = "abcd"})
    assert.matches(ok and "^abcd$" or "not support images", ok and image:read_string() or image)
  end)

  it("share a context, in program order", function()
    support.needs "sub_devices"
    local parts = cl.current_device():partition{counts = {1, 1}}
    local context = cl.context(parts)
    assert.same(parts, context.devices)
    local _ <close> = cl.use(context)
    local twice = cl.program("kernel void twice(global int *x) { *x *= 2; }").kernels.twice
    local buffer = cl.buffer("int", {1})
    for i = 1, 10 do
      cl.with({context = context, device = parts[i % 2 + 1]}, twice, 1, buffer)
    end
    assert.same({1024}, buffer:read())
    assert.is_number(twice:info(parts[2]).work_group_size)
  end)

  it("in one context take turns even on disjoint ranges of a buffer", function()
    support.needs "sub_devices"
    local context = cl.context(cl.current_device():partition{counts = {1, 1}})
    local other = cl.queue{context = context, device = context.devices[2]}
    local buffer = cl.buffer("int", 2, {context = context})
    local gate <close> = cl.user_event{context = context}
    buffer:sub(1, 1):fill(1, {queue = other, after = gate})
    raises(function() buffer:sub(2, 2):read() end, "gate")
    gate:complete()
    assert.same({1, 0}, buffer:read())
  end)

  it("refuse a split that cannot be", function()
    local device = cl.current_device()
    for _, how in ipairs{{}, {equally = 0}, {equally = 1e6}, {counts = {}}, {counts = {1e6}},
                         {counts = {-1}}, {equally = 1, counts = {1}}} do
      assert.is_string(raises(function() device:partition(how) end))
    end
  end)
end)

describe("a machine with no driver", function()
  it("loads the module, lists nothing, and says what to install", function()
    local empty <close> = support.folder()
    local output = support.output([[
      local cl = require "opencl"
      print(#cl.platforms(), #cl.devices(), cl.sizeof "int")
      print(select(2, pcall(cl.buffer, "int", 1)))
    ]], {env = {OCL_ICD_VENDORS = empty.path, OCL_ICD_FILENAMES = false}})
    assert.matches("^0\t0\t4\n.*install.*pocl", output:lower())
  end)

  it("is no different to require, which touches no driver", function()
    support.layer()
    assert.equal("0", support.output 'require "opencl" print(require "spec.layer".calls())')
  end)
end)

describe("a lesser driver", function()
  it("gets no 2.x call if it is of version 1.2", function()
    support.layer()
    local output = support.output [[
      require "spec.layer".pose "1.2"
      local cl = require "opencl"
      local device, queue = cl.current_device(), cl.queue{profiling = true}
      for _, object in ipairs{device, device.platform, queue, cl.buffer("int", 1)} do
        object:info()
      end
      if device.image_support then cl.sampler():info() end
      print(device.svm_capabilities, cl.buffer("int", {3}):read{queue = queue}[1])
      for _, call in ipairs{{cl.svm, "int", 1}, {cl.pipe, "int", 1},
                            {cl.program_il, io.open "spec/program/blend.spv":read "a"}} do
        local _, problem = pcall(table.unpack(call))
        print(problem:find(device.name, 1, true) and problem:lower())
      end]]
    assert.matches("^nil\t3\n[^\n]*virtual memory[^\n]*\n[^\n]*pipe[^\n]*\n[^\n]*spir%-v", output)
  end)

  it("is named, with the feature, if it has no images", function()
    support.layer()
    local output = support.output [[
      require "spec.layer".pose "no_images"
      local cl = require "opencl"
      print(select(2, pcall(cl.image, {size = {1, 1}})))
      print(select(2, pcall(cl.sampler)))
      print(#cl.current_context():image_formats())]]
    assert.matches("image[^\n]*\n[^\n]*image[^\n]*\n0$", output)
    assert.matches(cl.current_device().name, output, 1, true)
  end)
end)
