---@meta _
-- # Images, samplers and pipes

---@class opencl
local cl = {}

---An image or an array of images, zero where `data` does not reach.
---@param options opencl.ImageOptions
---@return opencl.Image
function cl.image(options) end

---@class opencl.ImageOptions: opencl.BufferOptions
---@field size integer[] `{width}`, `{width, height}` or `{width, height, depth}`
---@field layers? integer Makes an array of 1-D or 2-D images
---@field order? string A `cl_channel_order` such as `"r"` or `"bgra"`; `"rgba"` by default
---@field type? string A `cl_channel_type` such as `"float"`; `"unorm_int8"` by default
---@field data? opencl.Data Stored channel values (0 to 255 by default), flat and row by row

---@alias opencl.ImageKind
---| "image1d"
---| "image1d_array"
---| "image1d_buffer"
---| "image2d"
---| "image2d_array"
---| "image3d"

---In a region, the layer is the coordinate after the last dimension.
---@class opencl.Image: opencl.Memory
---@field size integer[]
---@field layers? integer
---@field order string
---@field type string
---@field mem_type opencl.ImageKind
---@field width integer
---@field height integer
---@field depth integer
---@field array_size integer
---@field element_size integer
---@field row_pitch integer
---@field slice_pitch integer

---How a kernel reads an image.
---@param options? opencl.SamplerOptions
---@return opencl.Sampler
function cl.sampler(options) end

---The two that repeat need `normalized_coords`.
---@alias opencl.Addressing "none"|"clamp_to_edge"|"clamp"|"repeat"|"mirrored_repeat"

---@class opencl.SamplerOptions: opencl.ContextOptions
---@field normalized_coords? boolean `false` by default
---@field addressing_mode? opencl.Addressing `"clamp_to_edge"` by default
---@field filter_mode? "nearest"|"linear" `"nearest"` by default

---@class opencl.Sampler: opencl.Handle
---@field normalized_coords boolean
---@field addressing_mode opencl.Addressing
---@field filter_mode "nearest"|"linear"
---@field context opencl.Context

---A pipe of `capacity` packets between kernels.
---@param type opencl.Type
---@param capacity integer
---@param options? opencl.ContextOptions
---@return opencl.Pipe
function cl.pipe(type, capacity, options) end

---@class opencl.Pipe: opencl.Handle
---@field type opencl.Type
---@field context opencl.Context
---@field mem_type "pipe"
---@field packet_size integer
---@field max_packets integer
