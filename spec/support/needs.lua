-- Makes a spec pending when the device or the machine lacks something.
local busted = require "busted"
local cl = require "opencl"

local needs = {}
local running

local function pending(reason)
  -- busted's `pending` exists only in the environment of the running spec.
  running.env.pending(reason)
end

-- Oclgrind interprets kernels, far more slowly than any other driver, and is not thread-safe.
local function is_native(device)
  return not device.name:find "Oclgrind"
end

local features = {
  fp64 = function(device) return device:has_extension "cl_khr_fp64" end,
  fp16 = function(device) return device:has_extension "cl_khr_fp16" end,
  images = function(device) return device.image_support end,
  svm = function(device) return (device.svm_capabilities or {}).coarse_grain_buffer end,
  pipes = function(device) return (device.max_pipe_args or 0) > 0 end,
  spirv = function(device) return (device.il_version or ""):find "SPIR%-V" end,
  sub_devices = function(device) return device.partition_max_sub_devices >= 2 end,
  out_of_order = function(device) return device.queue_properties.out_of_order end,
  warnings = function(device) return device.platform.name ~= "rusticl" end,
  -- Rusticl's kernels allow groups of 32, and report twice the local memory that they declare.
  ["usual groups"] = function(device) return device.platform.name ~= "rusticl" end,
  timing = function(device) return not device.quirks.fake_times end,
  headers = function(device) return not device.quirks.ignores_headers end,
  speed = is_native,
  threads = is_native,
}

function needs.has(feature)
  return assert(features[feature], "unknown feature")(cl.current_device()) and true or false
end

function needs.feature(feature)
  if not needs.has(feature) then pending("the device lacks " .. feature) end
end

function needs.module(name)
  if not (package.searchpath(name, package.path) or package.searchpath(name, package.cpath)) then
    pending(name .. " is not installed")
  end
  return (require(name))
end

function needs.layer()
  local layer = require "spec.layer"
  if not layer.active() then pending "this OpenCL loader does not load layers" end
  return layer
end

busted.subscribe({"test", "start"}, function(spec)
  running = spec
  return nil, true
end)

return needs
