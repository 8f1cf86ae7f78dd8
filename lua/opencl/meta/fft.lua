---@meta _
-- # Fourier transforms

---@class opencl.fft
local fft = {}
