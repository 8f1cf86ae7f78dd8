local cl = require "opencl"
local support = require "spec.support"

local function needs_pocl()
  support.layer()
  if #cl.devices() > 1 or not cl.current_device().platform.version:find "PoCL" then
    pending "it takes PoCL alone, which can be asked for two devices"
  end
end

describe("the default device", function()
  it("is one that works", function()
    needs_pocl()
    for pose, outcome in pairs{first_old = "older than OpenCL 1.2",
      first_unavailable = "not available",
                               first_no_compiler = "context"} do
      assert.matches("^true\n.*" .. outcome, support.output([[
        local cl = require "opencl"
        print(cl.current_device() == cl.devices()[2] and cl.device "cpu" == cl.devices()[2])
        print(select(2, pcall(cl.context, cl.devices()[1])))]],
        {env = {TEST_POSE = pose, POCL_DEVICES = "pthread pthread"}}))
    end
  end)

  it("is found although another platform fails", function()
    needs_pocl()
    local script = [[
      local cl, layer = require "opencl", require "spec.layer"
      layer.pose "two_platforms"
      layer.fail_call(1, {call = "clGetPlatformInfo", times = tonumber(...)})
      local ok, found = pcall(cl.platforms)
      print(ok and #found or found.name, #cl.devices())]]
    assert.equal("1\t1", support.output(script, {args = {1}}))
    assert.equal("CL_OUT_OF_RESOURCES\t2", support.output(script, {args = {2}}))
  end)
end)

describe("a driver's quirks", function()
  local function with(words)
    return support.output([[
      local ok, device = pcall(require "opencl".current_device)
      print(ok and tostring(device.quirks.short_fills) or device)]],
      {env = {LUA_OPENCL_QUIRKS = words}})
  end

  it("can be added and taken away by name", function()
    assert.same({"true", "false"}, {with "takes_ptx,short_fills", with "short_fills -short_fills"})
    assert.matches('LUA_OPENCL_QUIRKS: got the string "short".*short_fills', with "short")
  end)

  it("depend on its version", function()
    local device = cl.current_device()
    local old_pocl = device.platform.version:find "PoCL [1-6]%." ~= nil
    assert.equal(old_pocl, device.quirks.wrong_vector_powers)
  end)

  local function passes(env, ...)
    local result = support.run_file(arg[0], {args = {...}, env = env, timeout = 200})
    assert(result.status == 0 and result.stdout:find "[1-9]%d* passed, 0 failed",
      result.stdout .. result.stderr)
  end

  it("leave memory and ordering right when they are NVIDIA's, on the strict driver", function()
    needs_pocl()
    passes({TEST_POSE = "strict", LUA_OPENCL_QUIRKS = "crashes_on_gated_migration short_fills "
      .. "crashes_on_overlapping_sub_buffers keeps_svm_arguments failures_spread"},
      "--filter-out=fails to end", "spec/runtime/ordering_spec.lua", "spec/runtime/event_spec.lua",
      "spec/memory/svm_spec.lua", "spec/memory/map_spec.lua", "spec/memory/host_spec.lua")
  end)

  -- PoCL miscompiles their barriers, and Oclgrind takes their messages for races.
  it("can turn on the radix sort and the one-pass scan", function()
    local platform = cl.current_device().platform.name
    if platform ~= "Oclgrind" and not platform:find "^Intel" then
      pending "Oclgrind and Intel's CPU runtime stand in for NVIDIA"
    end
    passes({LUA_OPENCL_QUIRKS = "groups_start_in_order", LUA_OPENCL_ARRAY_STYLE = "gpu",
      OCLGRIND_DATA_RACES = false}, "spec/array/ordered_groups_spec.lua")
  end)
end)

describe("a plain command that fails", function()
  it("is reported by the read of what it was to write", function()
    if cl.current_device().quirks.failures_spread then
      pending "the layer's failures do not spread"
    end
    local layer, buffer = support.layer(), cl.buffer("int", 1)
    local queue = cl.queue()
    cl.finish()
    for _ = 1, 100 do buffer:fill(0, {queue = queue}) end
    layer.fail_command(1)
    support.common().add({1, queue = queue}, buffer, 1, 1)
    support.raises(function() buffer:read{queue = queue} end, "failed")
  end)
end)
