-- OpenGL interop. Its C side is a second entry point of the core's library.
require "opencl"

local library = assert(package.searchpath("opencl.core", package.cpath))
return assert(package.loadlib(library, "luaopen_opencl_core_gl"))()
