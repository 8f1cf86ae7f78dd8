---@meta _
-- # Programs and kernels

---@class opencl
local cl = {}

---Builds OpenCL C source for every device of the context. A list is joined in order.
---@param source string|string[]
---@param options? opencl.SourceOptions
---@return opencl.Program
function cl.program(source, options) end

---Builds a file, with its folder on the include path.
---@param path string
---@param options? opencl.SourceOptions
---@return opencl.Program
function cl.program_file(path, options) end

---Compiles one unit for `cl.link`.
---@param source string|string[]
---@param options? opencl.SourceOptions
---@return opencl.Program
function cl.compile(source, options) end

---Links compiled units and libraries into a program, or with `library` into a library.
---@param units opencl.Program|opencl.Program[]
---@param options? {options:string|string[]?,name:string?,library:boolean?}
---@return opencl.Program
function cl.link(units, options) end

---Builds a SPIR-V module.
---@param module string
---@param options? opencl.BuildOptions
---@return opencl.Program
function cl.program_il(module, options) end

---Loads what `program:binary` gave. A damaged binary, or one for another device or driver version,
---is refused.
---@param binary string
---@param options? opencl.ContextOptions
---@return opencl.Program
function cl.load_program(binary, options) end

---@class opencl.BuildOptions: opencl.ContextOptions
---@field options? string|string[] Compiler flags, such as `"-cl-fast-relaxed-math"`
---@field name? string Its name in errors and profiles

---@class opencl.SourceOptions: opencl.BuildOptions
---@field defines? table<string,string|number|boolean> Macros. `true` is 1, and `false` undefined
---@field includes? string|string[] Folders for `#include`
---@field types? opencl.Struct|opencl.Struct[] Declared first, or checked against the source's
---@field headers? table<string,string> Files for `#include`, by name

---@class opencl.Program: opencl.Handle
---@field kernels table<string,opencl.Kernel> By name. `pairs` works, and a wrong name is an error
---@field log string The compiler's warnings, or `""`
---@field source string The text that the driver got
---@field name string
---@field build_options string
---@field binary_type "none"|"compiled_object"|"library"|"executable"
---@field context opencl.Context
---@field devices opencl.Device[]
---@field num_devices integer
---@field num_kernels integer
---@field kernel_names string[]
local program = {}

---The built program with its kernels' signatures and a checksum, for `cl.load_program`.
---@return string
function program:binary() end

---The number of work-items: an integer, or a table that starts with 1 to 3 of them.
---@alias opencl.Range number|opencl.Launch

---@class opencl.Launch: opencl.CommandOptions
---@field group? integer|integer[] The size of a work-group; by default the driver's choice
---@field offset? integer|integer[] Added to `get_global_id`
---@field pad? boolean Rounds the range up to whole groups, which it must otherwise be
---@field uses? opencl.Buffer|opencl.Buffer[] Shared virtual memory that it reaches by address
---@field [integer] number

---`kernel(range, ...)` checks the arguments and queues a launch.
---@class opencl.Kernel: opencl.Handle
---@field params? opencl.Parameter[] `nil` if the driver does not tell them
---@field work_group_size integer The largest group that the driver reports for this kernel
---@field name string
---@field function_name string
---@field attributes string
---@field arity integer
---@field num_args integer
---@field preferred_work_group_size_multiple integer
---@field local_mem_size integer
---@field private_mem_size integer
---@field compile_work_group_size integer[]
---@field program opencl.Program
---@field context opencl.Context
---@overload fun(range:opencl.Range,...:any)
local kernel = {}

---Starts a launch.
---@param range opencl.Range
---@param ... any
---@return opencl.Event
function kernel:enqueue(range, ...) end

---Launches, and waits.
---@param range opencl.Range
---@param ... any
---@return opencl.Event
function kernel:run(range, ...) end

---A function that starts a launch with these arguments, on the queue current at each call.
---@param range opencl.Range
---@param ... any
---@return fun(after?:opencl.Events):opencl.Event
function kernel:bind(range, ...) end

---@class opencl.Parameter
---@field type string That of the value or the element, with typedefs resolved
---@field const boolean Whether the kernel only reads it
---@field name string
---@field address "global"|"local"|"constant"|"private"
