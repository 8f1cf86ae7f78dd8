-- luacheck: globals vbo texture_id
local root = arg[0]:gsub("spec/docs/run_page%.lua$", "")
-- Mesa's LLVM and C++ library, if loaded first, break Oclgrind and Intel's runtime.
require "opencl".current_queue()
assert(require "spec.egl".use "gl", "EGL gives no OpenGL 4.5 context")
local opengl = dofile(root .. "spec/gl/opengl.lua")

vbo = opengl.buffer(("fff"):pack(1, 2, 3))
texture_id = opengl.texture({"RGBA8", "RGBA", "UNSIGNED_BYTE"}, 64, 32)
