-- No driver that the specs run on has cl_khr_gl_sharing, so the layer in sharing.c supplies it.
local support = require "spec.support"

local function run_shared_specs(elsewhere)
  local result = support.run_file(arg[0], {
    args = {"--tags=both", "spec/gl/gl_spec.lua"},
    env = {
      OPENCL_LAYERS = os.getenv "OPENCL_LAYERS" .. ":"
        .. package.searchpath("spec.sharing", package.cpath),
      LUA_OPENCL_LOG = "1",
      TEST_GL_ELSEWHERE = elsewhere and "1",
      TEST_GL_SHARES = tostring(not elsewhere),
    },
  })
  assert(result.status == 0 and result.stdout:find "[1-9]%d* passed, 0 failed", result.stdout)
  assert.is_nil(result.stderr:match "test layer:[^\n]*")
  return result.stderr
end

local function with_log(elsewhere, check)
  return function()
    support.layer()
    if not support.needs_module "spec.egl".use "gl" then
      pending "EGL gives no OpenGL 4.5 context"
    end
    check(run_shared_specs(elsewhere))
  end
end

describe("opencl.gl with cl_khr_gl_sharing", function()
  it("runs the same programs through the extension's calls", with_log(false, function(log)
    for _, call in ipairs{"CreateFromGLBuffer", "EnqueueAcquireGLObjects", "EnqueueReleaseGL"} do
      assert.is_truthy(log:find(call), call)
    end
    assert.equal(support.has "images", log:find "clCreateFromGLTexture" ~= nil)
  end))

  it("copies when OpenGL runs on another device", with_log(true, function(log)
    assert.is_truthy(log:find "clGetGLContextInfoKHR")
    assert.is_nil(log:find "FromGL" or log:find "GLObjects")
  end))
end)
