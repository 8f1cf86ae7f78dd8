---@meta _
-- # Sets and statistics

---Sets and statistics.
---@class opencl.Statistics
local x = {}
