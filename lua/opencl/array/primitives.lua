-- What the C module gives the functions in this folder, which compose arrays' own. Their checks
-- raise the usual errors, and give back what they checked.

---@class opencl.Primitives
---@field api opencl.array
---@field members table<string,any> Those of an array
---@field compose fun(name:string,body:function,is_method:boolean):function Puts it behind the guard
---@field is_array fun(value:any):boolean
---@field array fun(value:any,what:string):opencl.Array
---@field expected fun(value:any,what:string,expected:string) Raises
---@field options fun(value:any,...:string):table With "axis" as the first key, a number is that
---@field flag fun(options:table,key:string,default?:boolean):boolean
---@field integer fun(value:any,what:string,low?:integer,high?:integer):integer
---@field number fun(value:any,what:string):number
---@field choice fun(value:any,what:string,...:string):string
---@field list fun(value:any,what:string,most?:integer):any[] Gives a plain copy
---@field shape fun(value:any):integer[]
---@field show_shape fun(shape:integer[]):string
---@field axis fun(x:opencl.Array,axis:any):integer Gives it from 1
---@field axes fun(x:opencl.Array,axes:any):integer[] Of one, a list, or nil for all
---Of an array or a type: "b", "i", "u", "f" or "c", its bits, and those that it holds exactly.
---@field kind fun(x:opencl.Array|string):string,integer,integer
---@field complex_metatable table
---Deferred elements of `x`, which are numbered in row-major order from 0.
---@field reindex fun(x:opencl.Array,shape:integer[],strides:integer[],offset?:integer):opencl.Array
---The numbers that `reindex` would pick by. They must not be negative.
---@field places fun(options:table,shape:integer[],strides:integer[],offset?:integer):opencl.Array
---@field expand fun(x:opencl.Array,shape:any):opencl.Array Broadcasts it
---@field [string] function Each of the rest serves one file, which describes it
local primitives = require("opencl.core").open_array()

---Raises an error, to which the guard adds the caller's line and the function's name.
---@param format string
---@param ... any
function primitives.fail(format, ...) error(format:format(...), 0) end

return primitives
