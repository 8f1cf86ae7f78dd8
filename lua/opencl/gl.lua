-- OpenGL interop is in the same library as the core, and is set up only when asked for.
return require("opencl.core").open_gl()
