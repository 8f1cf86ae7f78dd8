-- Prints the kind, name and driver of the current device. This is a process of its own because
-- some ICD loaders cut OCL_ICD_FILENAMES short as they read it, which hides drivers from children.
local cl = require "opencl"

local device, kind = cl.current_device(), "cpu"
for _, gpu in ipairs(cl.devices "gpu") do kind = gpu == device and "gpu" or kind end
print(kind, device.name, device.platform.name .. " " .. device.driver_version)
