rockspec_format = "3.0"
package = "luaopencl"
version = "scm-1"

-- The rock is not published: `luarocks make` builds the checkout that holds this file.
source = {url = "git+file://."}

description = {
  summary = "OpenCL for Lua, with checked kernel launches and fused arrays",
  detailed = [[
    Runs OpenCL kernels on GPUs and CPUs from Lua. Arguments are checked against each kernel's
    signature, objects are collected, and commands on the same memory keep their program order.
    opencl.array adds NumPy-like device arrays whose expressions become single kernels.
  ]],
  license = "MIT",
  labels = {"opencl", "gpu", "math"},
}

supported_platforms = {"linux"}
dependencies = {"lua >= 5.4, < 5.6"}
external_dependencies = {OPENCL = {header = "CL/cl_half.h", library = "OpenCL"}}

build = {
  type = "make",
  build_target = "all",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    CPPFLAGS = "-I$(OPENCL_INCDIR)",
    LDFLAGS = "-L$(OPENCL_LIBDIR)",
    LUA_INCDIR = "$(LUA_INCDIR)",
    LUADIR = "$(LUADIR)",
    LIBDIR = "$(LIBDIR)",
  },
  copy_directories = {"docs", "examples"},
}

test = {type = "command", command = "make", flags = {"test", "NEED=true"}}
