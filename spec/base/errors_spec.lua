local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("a mistake in a call", function()
  it("raises a plain string at the caller's line", function()
    local buffer, saxpy = cl.buffer("float", 4), support.common().saxpy
    for _, mistake in ipairs{
      function() buffer:sub(9) end,
      function() cl.buffer("flaot", 1) end,
      function() saxpy(4, 1, buffer) end,
      function() cl.device "no such device" end,
      function() cl.with(42, print) end,
      function() cl.use "nonsense" end,
      function() cl.queue{speed = 1} end,
      function() cl.program_file "no/such/file.cl" end,
      function() cl.struct("S", {{"a", "nothing"}}) end,
      function() cl.wait{1} end,
      function() buffer:write{"x"} end,
    } do
      local message = raises(mistake)
      assert.is_string(message)
      assert.matches("errors_spec.lua:" .. debug.getinfo(mistake).linedefined .. ":", message)
    end
  end)

  it("lists the valid keys for an unknown option", function()
    local buffer = cl.buffer("int", 1)
    raises(function() cl.buffer("int", 1, {acess = "r"}) end, "acess", "access", "init")
    raises(function() cl.queue{profile = true} end, "profile", "profiling", "out_of_order")
    raises(function() buffer:read{qeueu = 1} end, "qeueu", "queue", "after")
    raises(function() buffer:fill(0, {before = 1}) end, "before", "after")
    raises(function() cl.program("", {define = {}}) end, "defines", "includes")
    raises(function() cl.context(cl.current_device(), {bogus = 1}) end, "bogus")
    raises(function() support.common().add({1, local_size = 1}, buffer, 1, 1) end, "local_size",
      "group")
  end)

  it("lists the valid strings for an unknown one", function()
    raises(function() cl.buffer("int", 1, {access = "read"}) end, "read", "rw")
    raises(function() cl.buffer("int", 1):map "x" end, "rw")
    raises(function() cl.migrate({cl.buffer("int", 1)}, {to = "moon"}) end, "moon", "host")
    raises(function() cl.buffer("real", 1) end, "real", "float")
  end)

  it("names an option of the wrong type", function()
    local buffer = cl.buffer("int", 1)
    raises(function() buffer:read{queue = cl.current_context()} end, "queue", "context")
    raises(function() buffer:read{after = 3} end, "after")
    raises(function() buffer:read{after = {cl.marker(), "x"}} end, "after", 2)
    raises(function() cl.queue{profiling = "yes"} end, "profiling", "yes")
    raises(function() cl.buffer("int", 1, "r") end, {"table", "options"})
  end)

  it("is caught when a method is called with a dot", function()
    raises(function() cl.buffer("int", 1).read() end, "buffer")
    raises(function() cl.buffer("int", 1).read(cl.current_queue()) end, "buffer", "queue")
  end)
end)

describe("a failure in the driver", function()
  it("raises an object that acts like its message", function()
    local problem = raises(function() cl.program "kernel void k() { missing; }" end)
    assert.equal(-11, problem.code)
    assert.equal("CL_BUILD_PROGRAM_FAILURE", problem.name)
    assert.equal("clBuildProgram", problem.call)
    assert.matches("missing", problem.log)
    assert.matches("errors_spec.lua", problem.traceback)
    assert.equal(problem.message, tostring(problem))
    assert.equal("<" .. problem.message .. ">", "<" .. problem .. ">")
    assert.equal(problem.message:upper(), problem:upper())
    assert.equal("missing", problem:match "missing")
  end)

  it("names the call and the code, and leaves everything usable", function()
    local layer, buffer = support.layer(), cl.buffer("int", {1, 2})
    layer.fail_call(1, {call = "clEnqueueReadBuffer", code = -30})
    local problem = raises(function() buffer:read() end, "CL_INVALID_VALUE", "clEnqueueReadBuffer")
    assert.equal(-30, problem.code)
    assert.is_nil(problem.log)
    assert.same({1, 2}, buffer:read())
  end)

  it("prints its message when nothing catches it", function()
    local result = support.run 'require "opencl".program "kernel void k() { missing; }"'
    assert.equal(1, result.status)
    assert.matches("script.lua:1:.*missing", result.stderr)
  end)
end)

describe("LUA_OPENCL_LOG", function()
  local script = 'require "opencl".buffer("int", 1):read()'

  it("prints each call and its status", function()
    local log = support.run(script, {env = {LUA_OPENCL_LOG = "1"}}).stderr
    for _, call in ipairs{"clCreateContext", "clCreateBuffer", "clEnqueueRead", "clReleaseMem"} do
      assert.matches(call .. "[^\n]*CL_SUCCESS", log)
    end
  end)

  it("is silent otherwise", function()
    for _, value in ipairs{false, "", "0"} do
      assert.not_matches("clCreate", support.run(script, {env = {LUA_OPENCL_LOG = value}}).stderr)
    end
  end)
end)
