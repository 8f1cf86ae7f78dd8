---@meta _
-- # Shapes

---Shapes.
---@class opencl.Shapes
local x = {}
