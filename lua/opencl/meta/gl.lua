---@meta opencl.gl
-- # OpenGL

---The module: `local gl = require "opencl.gl"`. See [OpenGL](opengl.md).
---@class opencl.gl
local gl = {}

---A context for the current OpenGL context. It shares memory where the driver can, and else copies.
---@param device? opencl.Device
---@return opencl.Context
function gl.context(device) end

---Whether a context, by default the current one, shares memory with OpenGL.
---@param context? opencl.Context
---@return boolean
function gl.is_shared(context) end

---An OpenGL buffer object as a buffer.
---@param type opencl.Type
---@param id integer
---@param options? {access:opencl.Access?,context:opencl.Context?}
---@return opencl.Buffer
function gl.buffer(type, id, options) end

---A level of a 2-D texture, by default level 0, as an image.
---@param id integer
---@param options? {level:integer?,access:opencl.Access?,context:opencl.Context?}
---@return opencl.Image
function gl.texture(id, options) end

---Takes the objects from OpenGL, so that commands can use them.
---@param objects opencl.Memory|opencl.Memory[]
---@param options? opencl.CommandOptions
---@return opencl.Event
function gl.acquire(objects, options) end

---Gives them back to OpenGL, and waits for that.
---@param objects opencl.Memory|opencl.Memory[]
---@param options? opencl.CommandOptions
---@return opencl.Event
function gl.release(objects, options) end

return gl
