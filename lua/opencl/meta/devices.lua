---@meta _
-- # Devices

---@class opencl
local cl = {}

---`"gpu"`, `"cpu"`, `"accelerator"`, an index into `cl.devices()`, or part of a device's or
---platform's name in any letter case.
---@alias opencl.Selector string|integer

---The installed drivers. The list is empty if there are none.
---@return opencl.Platform[]
function cl.platforms() end

---Every device that matches.
---@param selector? opencl.Selector
---@return opencl.Device[]
function cl.devices(selector) end

---The best device that matches: a GPU, else an accelerator, else a CPU. With no match, the error
---lists the devices.
---@param selector? opencl.Selector
---@return opencl.Device
function cl.device(selector) end

---@alias opencl.Flags table<string,boolean>

---@alias opencl.Versions {name:string,version:string}[]

---@class opencl.Platform: opencl.Handle
---@field devices opencl.Device[]
---@field name string
---@field vendor string
---@field version string
---@field profile string
---@field extensions string
---@field numeric_version? integer
---@field host_timer_resolution? integer
---@field extensions_with_version? opencl.Versions

---A field is named after its query and keeps its unit: `CL_DEVICE_MAX_COMPUTE_UNITS` is
---`max_compute_units`. Queries newer than the driver give `nil`.
---@class opencl.Device: opencl.Handle
---@field type "gpu"|"accelerator"|"cpu"|"custom"
---@field platform opencl.Platform
---@field parent_device? opencl.Device
---@field quirks table<string,boolean> The known faults and promises of its driver, by name
---@field driver_version string
---@field address_bits integer
---@field atomic_fence_capabilities opencl.Flags
---@field atomic_memory_capabilities opencl.Flags
---@field available boolean
---@field built_in_kernels string
---@field built_in_kernels_with_version opencl.Versions
---@field compiler_available boolean
---@field device_enqueue_capabilities opencl.Flags
---@field double_fp_config opencl.Flags
---@field endian_little boolean
---@field error_correction_support boolean
---@field execution_capabilities opencl.Flags
---@field extensions string
---@field extensions_with_version opencl.Versions
---@field generic_address_space_support boolean
---@field global_mem_cacheline_size integer
---@field global_mem_cache_size integer
---@field global_mem_cache_type string
---@field global_mem_size integer
---@field global_variable_preferred_total_size integer
---@field half_fp_config opencl.Flags
---@field host_unified_memory boolean
---@field ils_with_version opencl.Versions
---@field il_version string
---@field image2d_max_height integer
---@field image2d_max_width integer
---@field image3d_max_depth integer
---@field image3d_max_height integer
---@field image3d_max_width integer
---@field image_base_address_alignment integer
---@field image_max_array_size integer
---@field image_max_buffer_size integer
---@field image_pitch_alignment integer
---@field image_support boolean
---@field latest_conformance_version_passed string
---@field linker_available boolean
---@field local_mem_size integer
---@field local_mem_type string
---@field max_clock_frequency integer
---@field max_compute_units integer
---@field max_constant_args integer
---@field max_constant_buffer_size integer
---@field max_global_variable_size integer
---@field max_mem_alloc_size integer
---@field max_num_sub_groups integer
---@field max_on_device_events integer
---@field max_on_device_queues integer
---@field max_parameter_size integer
---@field max_pipe_args integer
---@field max_read_image_args integer
---@field max_read_write_image_args integer
---@field max_samplers integer
---@field max_work_group_size integer
---@field max_work_item_dimensions integer
---@field max_work_item_sizes integer[]
---@field max_write_image_args integer
---@field mem_base_addr_align integer
---@field min_data_type_align_size integer
---@field name string
---@field native_vector_width_char integer
---@field native_vector_width_double integer
---@field native_vector_width_float integer
---@field native_vector_width_half integer
---@field native_vector_width_int integer
---@field native_vector_width_long integer
---@field native_vector_width_short integer
---@field non_uniform_work_group_support boolean
---@field numeric_version integer
---@field opencl_c_all_versions opencl.Versions
---@field opencl_c_features opencl.Versions
---@field opencl_c_version string
---@field partition_affinity_domain opencl.Flags
---@field partition_max_sub_devices integer
---@field partition_properties string[]
---@field partition_type string[]
---@field pipe_max_active_reservations integer
---@field pipe_max_packet_size integer
---@field pipe_support boolean
---@field preferred_global_atomic_alignment integer
---@field preferred_interop_user_sync boolean
---@field preferred_local_atomic_alignment integer
---@field preferred_platform_atomic_alignment integer
---@field preferred_vector_width_char integer
---@field preferred_vector_width_double integer
---@field preferred_vector_width_float integer
---@field preferred_vector_width_half integer
---@field preferred_vector_width_int integer
---@field preferred_vector_width_long integer
---@field preferred_vector_width_short integer
---@field preferred_work_group_size_multiple integer
---@field printf_buffer_size integer
---@field profile string
---@field profiling_timer_resolution integer
---@field queue_on_device_max_size integer
---@field queue_on_device_preferred_size integer
---@field queue_on_device_properties opencl.Flags
---@field queue_on_host_properties opencl.Flags
---@field queue_properties opencl.Flags
---@field single_fp_config opencl.Flags
---@field sub_group_independent_forward_progress boolean
---@field svm_capabilities opencl.Flags
---@field vendor string
---@field vendor_id integer
---@field version string
---@field work_group_collective_functions_support boolean
local device = {}

---Whether `extensions` lists this name, such as `"cl_khr_fp64"`.
---@param name string
---@return boolean
function device:has_extension(name) end

---Splits the device into sub-devices.
---@param how opencl.Partition
---@return opencl.Device[]
function device:partition(how) end

---Give exactly one key.
---@class opencl.Partition
---@field equally? integer Compute units in each part
---@field counts? integer[] Compute units, part by part
---@field affinity_domain? string `"numa"`, `"l1_cache"` to `"l4_cache"`, or `"next_partitionable"`
