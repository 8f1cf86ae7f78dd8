---@meta _
-- # Types

---@class opencl
local cl = {}

---`"char"`, `"uchar"`, `"short"`, `"ushort"`, `"int"`, `"uint"`, `"long"`, `"ulong"`, `"half"`,
---`"float"` or `"double"`; a vector of one, 2, 3, 4, 8 or 16 wide, such as `"float4"`; the untyped
---`"byte"`; `"bool"`; or a struct.
---@alias opencl.Type string|opencl.Struct

---A number, a boolean for `"bool"`, a list for a vector, or a table with every member for a struct.
---@alias opencl.Value number|boolean|table

---Values in a list, packed bytes, or a host array.
---@alias opencl.Data opencl.Value[]|string|opencl.Host

---The size of one element in bytes. A vector of 3 takes the room of 4.
---@param type opencl.Type
---@return integer
function cl.sizeof(type) end

---A struct with OpenCL C's layout. A member is `{name, type}`, or `{name, type, length}` for a
---fixed array.
---@param name string
---@param members table[]
---@return opencl.Struct
function cl.struct(name, members) end

---@class opencl.Struct: opencl.Object
---@field offsets table<string,integer> Each member's offset in bytes, from 0
---@field source string Its declaration in OpenCL C, after those of the structs inside it
---@field name string
---@field byte_size integer
---@field byte_alignment integer
