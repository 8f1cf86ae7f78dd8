/* The entry points that the layer wraps, each with the version that brought it and its parameter
 * types. calls.c includes this list twice. */

#define INFO(object) object, cl_uint, size_t, void *, size_t *
#define SIZES const size_t *
#define DEVICES cl_uint, const cl_device_id *
#define MEMORIES cl_uint, const cl_mem *
#define DEVICE_LIST cl_uint, cl_device_id *, cl_uint *

/* PLAIN: returns a status. HOOKED: the same, through a function of the layer's own. */
HOOKED(10, clGetPlatformIDs, pose_platforms, cl_uint, cl_platform_id *, cl_uint *)
PLAIN(10, clGetDeviceIDs, cl_platform_id, cl_device_type, DEVICE_LIST)
HOOKED(10, clGetPlatformInfo, pose_platform_info, INFO(cl_platform_id))
HOOKED(10, clGetDeviceInfo, pose_device_info, INFO(cl_device_id))
HOOKED(10, clGetEventInfo, event_info, INFO(cl_event))
PLAIN(10, clGetContextInfo, INFO(cl_context))
PLAIN(10, clGetCommandQueueInfo, INFO(cl_command_queue))
PLAIN(10, clGetMemObjectInfo, INFO(cl_mem))
PLAIN(10, clGetImageInfo, INFO(cl_mem))
PLAIN(20, clGetPipeInfo, INFO(cl_mem))
PLAIN(10, clGetSamplerInfo, INFO(cl_sampler))
PLAIN(10, clGetProgramInfo, INFO(cl_program))
PLAIN(10, clGetKernelInfo, INFO(cl_kernel))
PLAIN(10, clGetEventProfilingInfo, INFO(cl_event))
PLAIN(10, clGetProgramBuildInfo, cl_program, INFO(cl_device_id))
HOOKED(10, clGetKernelWorkGroupInfo, pose_kernel_info, cl_kernel, INFO(cl_device_id))
PLAIN(12, clGetKernelArgInfo, cl_kernel, INFO(cl_uint))
PLAIN(10, clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type, cl_uint,
      cl_image_format *, cl_uint *)
PLAIN(10, clBuildProgram, cl_program, DEVICES, const char *, program_callback, void *)
PLAIN(12, clCompileProgram, cl_program, DEVICES, const char *, cl_uint, const cl_program *, const
      char **, program_callback, void *)
HOOKED(10, clSetKernelArg, shadow_set_argument, cl_kernel, cl_uint, size_t, const void *)
PLAIN(20, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)
PLAIN(20, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *)
HOOKED(11, clSetUserEventStatus, strict_open_gate, cl_event, cl_int)
PLAIN(11, clSetMemObjectDestructorCallback, cl_mem, memory_callback, void *)
PLAIN(10, clFlush, cl_command_queue)
PLAIN(10, clFinish, cl_command_queue)
HOOKED(10, clWaitForEvents, wait_for_events, cl_uint, const cl_event *)
HOOKED(11, clSetEventCallback, set_event_callback, cl_event, cl_int, event_callback, void *)
HOOKED(12, clCreateSubDevices, create_sub_devices, cl_device_id, const cl_device_partition_property
       *, DEVICE_LIST)
HOOKED(10, clCreateKernelsInProgram, create_kernels, cl_program, cl_uint, cl_kernel *, cl_uint *)

/* CREATE: returns a new object, and takes a place for the status after the listed parameters. */
CREATE(10, clCreateContext, CONTEXT, cl_context, const cl_context_properties *, DEVICES,
       context_callback, void *)
CREATE(10, clCreateContextFromType, CONTEXT, cl_context, const cl_context_properties *,
       cl_device_type, context_callback, void *)
CREATE(10, clCreateCommandQueue, QUEUE, cl_command_queue, cl_context, cl_device_id,
       cl_command_queue_properties)
CREATE(20, clCreateCommandQueueWithProperties, QUEUE, cl_command_queue, cl_context, cl_device_id,
       const cl_queue_properties *)
CREATE(10, clCreateBuffer, MEMORY, cl_mem, cl_context, cl_mem_flags, size_t, void *)
CREATE(11, clCreateSubBuffer, MEMORY, cl_mem, cl_mem, cl_mem_flags, cl_buffer_create_type, const
       void *)
CREATE(12, clCreateImage, MEMORY, cl_mem, cl_context, cl_mem_flags, const cl_image_format *, const
       cl_image_desc *, void *)
CREATE(20, clCreatePipe, MEMORY, cl_mem, cl_context, cl_mem_flags, cl_uint, cl_uint, const
       cl_pipe_properties *)
CREATE(10, clCreateSampler, SAMPLER, cl_sampler, cl_context, cl_bool, cl_addressing_mode,
       cl_filter_mode)
CREATE(20, clCreateSamplerWithProperties, SAMPLER, cl_sampler, cl_context, const
       cl_sampler_properties *)
CREATE(10, clCreateProgramWithSource, PROGRAM, cl_program, cl_context, cl_uint, const char **,
       SIZES)
CREATE(10, clCreateProgramWithBinary, PROGRAM, cl_program, cl_context, DEVICES, SIZES, const
       unsigned char **, cl_int *)
CREATE(21, clCreateProgramWithIL, PROGRAM, cl_program, cl_context, const void *, size_t)
CREATE(12, clLinkProgram, PROGRAM, cl_program, cl_context, DEVICES, const char *, cl_uint, const
       cl_program *, program_callback, void *)
CREATE(10, clCreateKernel, KERNEL, cl_kernel, cl_program, const char *)
CREATE(21, clCloneKernel, KERNEL, cl_kernel, cl_kernel)
CREATE(11, clCreateUserEvent, EVENT, cl_event, cl_context)

/* COUNTED: a pair of retain and release calls. */
COUNTED(Device, DEVICE, cl_device_id)
COUNTED(Context, CONTEXT, cl_context)
COUNTED(CommandQueue, QUEUE, cl_command_queue)
COUNTED(MemObject, MEMORY, cl_mem)
COUNTED(Sampler, SAMPLER, cl_sampler)
COUNTED(Program, PROGRAM, cl_program)
COUNTED(Kernel, KERNEL, cl_kernel)
COUNTED(Event, EVENT, cl_event)

/* COMMAND: takes a queue before the listed parameters, and a wait list and an event after them. */
COMMAND(10, clEnqueueReadBuffer, cl_mem, cl_bool, size_t, size_t, void *)
HOOKED_COMMAND(10, clEnqueueWriteBuffer, strict_write, cl_mem, cl_bool, size_t, size_t,
               const void *)
COMMAND(10, clEnqueueCopyBuffer, cl_mem, cl_mem, size_t, size_t, size_t)
COMMAND(12, clEnqueueFillBuffer, cl_mem, const void *, size_t, size_t, size_t)
COMMAND(11, clEnqueueReadBufferRect, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t, void *)
COMMAND(11, clEnqueueWriteBufferRect, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t, const void *)
COMMAND(11, clEnqueueCopyBufferRect, cl_mem, cl_mem, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t)
COMMAND(10, clEnqueueReadImage, cl_mem, cl_bool, SIZES, SIZES, size_t, size_t, void *)
COMMAND(10, clEnqueueWriteImage, cl_mem, cl_bool, SIZES, SIZES, size_t, size_t, const void *)
COMMAND(10, clEnqueueCopyImage, cl_mem, cl_mem, SIZES, SIZES, SIZES)
COMMAND(12, clEnqueueFillImage, cl_mem, const void *, SIZES, SIZES)
COMMAND(10, clEnqueueCopyImageToBuffer, cl_mem, cl_mem, SIZES, SIZES, size_t)
COMMAND(10, clEnqueueCopyBufferToImage, cl_mem, cl_mem, size_t, SIZES, SIZES)
COMMAND(10, clEnqueueUnmapMemObject, cl_mem, void *)
COMMAND(12, clEnqueueMigrateMemObjects, MEMORIES, cl_mem_migration_flags)
HOOKED_COMMAND(10, clEnqueueNDRangeKernel, shadow_launch, cl_kernel, cl_uint, SIZES, SIZES, SIZES)
COMMAND(10, clEnqueueNativeKernel, native_function, void *, size_t, MEMORIES, const void **)
COMMAND(20, clEnqueueSVMMemcpy, cl_bool, void *, const void *, size_t)
COMMAND(20, clEnqueueSVMMemFill, void *, const void *, size_t, size_t)
COMMAND(20, clEnqueueSVMMap, cl_bool, cl_map_flags, void *, size_t)
COMMAND(20, clEnqueueSVMUnmap, void *)
COMMAND(21, clEnqueueSVMMigrateMem, cl_uint, const void **, SIZES, cl_mem_migration_flags)
COMMAND(10, clEnqueueAcquireGLObjects, MEMORIES)
COMMAND(10, clEnqueueReleaseGLObjects, MEMORIES)

/* MARKER: a command with no parameters of its own. */
MARKER(clEnqueueMarkerWithWaitList)
MARKER(clEnqueueBarrierWithWaitList)
