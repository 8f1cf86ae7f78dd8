-- The arrays are in the same library as the core, and are set up only when asked for.
return require("opencl.core").open_array()
