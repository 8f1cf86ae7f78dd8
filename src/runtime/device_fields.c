/* Every property of a device. */
#include "runtime/device.h"

#include <CL/cl_ext.h>

const struct lcl_name lcl_device_types[] = {
    {"gpu", CL_DEVICE_TYPE_GPU},
    {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
    {"cpu", CL_DEVICE_TYPE_CPU},
    {"custom", CL_DEVICE_TYPE_CUSTOM},
    {NULL, 0},
};

const struct lcl_name lcl_affinity_domains[] = {
    {"numa", CL_DEVICE_AFFINITY_DOMAIN_NUMA},
    {"l4_cache", CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE},
    {"l3_cache", CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE},
    {"l2_cache", CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE},
    {"l1_cache", CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE},
    {"next_partitionable", CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE},
    {NULL, 0},
};

static const struct lcl_name fp[] = {
    {"denorm", CL_FP_DENORM},
    {"inf_nan", CL_FP_INF_NAN},
    {"round_to_nearest", CL_FP_ROUND_TO_NEAREST},
    {"round_to_zero", CL_FP_ROUND_TO_ZERO},
    {"round_to_inf", CL_FP_ROUND_TO_INF},
    {"fma", CL_FP_FMA},
    {"soft_float", CL_FP_SOFT_FLOAT},
    {"correctly_rounded_divide_sqrt", CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
    {NULL, 0},
};

static const struct lcl_name caches[] = {
    {"none", CL_NONE},
    {"read_only_cache", CL_READ_ONLY_CACHE},
    {"read_write_cache", CL_READ_WRITE_CACHE},
    {NULL, 0},
};

static const struct lcl_name local_memories[] = {
    {"none", CL_NONE},
    {"local", CL_LOCAL},
    {"global", CL_GLOBAL},
    {NULL, 0},
};

static const struct lcl_name executions[] = {
    {"kernel", CL_EXEC_KERNEL},
    {"native_kernel", CL_EXEC_NATIVE_KERNEL},
    {NULL, 0},
};

static const struct lcl_name queues[] = {
    {"out_of_order", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
    {"profiling", CL_QUEUE_PROFILING_ENABLE},
    {NULL, 0},
};

static const struct lcl_name partitions[] = {
    {"equally", CL_DEVICE_PARTITION_EQUALLY},
    {"counts", CL_DEVICE_PARTITION_BY_COUNTS},
    {"affinity_domain", CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN},
    {NULL, 0},
};

static const struct lcl_name svm[] = {
    {"coarse_grain_buffer", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
    {"fine_grain_buffer", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
    {"fine_grain_system", CL_DEVICE_SVM_FINE_GRAIN_SYSTEM},
    {"atomics", CL_DEVICE_SVM_ATOMICS},
    {NULL, 0},
};

static const struct lcl_name atomics[] = {
    {"order_relaxed", CL_DEVICE_ATOMIC_ORDER_RELAXED},
    {"order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
    {"order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
    {"scope_work_item", CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM},
    {"scope_work_group", CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP},
    {"scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
    {"scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
    {NULL, 0},
};

static const struct lcl_name enqueues[] = {
    {"supported", CL_DEVICE_QUEUE_SUPPORTED},
    {"replaceable_default", CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT},
    {NULL, 0},
};

/* A device may claim several types; the first in order of preference names it. */
static void push_type(lua_State *L, void *self) {
    const struct lcl_name *type = lcl_device_types;
    while (type->name && !(((struct lcl_device *)self)->type & type->value)) type++;
    lua_pushstring(L, type->name);
}

static void push_platform(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_device *)self)->platform);
}

static void push_parent(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_device *)self)->parent);
}

static void push_quirks(lua_State *L, void *self) {
    lcl_push_flags(L, lcl_quirk_names, ((struct lcl_device *)self)->quirks);
}

#define ROW(name, query, kind)                                                                     \
    { name, CL_DEVICE_##query, .decoding = LCL_##kind }
#define NAMED(name, query, kind, table)                                                            \
    { name, CL_DEVICE_##query, LCL_##kind, .names = (table) }

const struct lcl_field lcl_device_fields[] = {
    {"type", .push = push_type},
    {"platform", .push = push_platform},
    {"parent_device", .push = push_parent},
    {"quirks", .push = push_quirks},
    {"driver_version", CL_DRIVER_VERSION, .decoding = LCL_STRING},
    ROW("address_bits", ADDRESS_BITS, INTEGER),
    NAMED("atomic_fence_capabilities", ATOMIC_FENCE_CAPABILITIES, FLAGS, atomics),
    NAMED("atomic_memory_capabilities", ATOMIC_MEMORY_CAPABILITIES, FLAGS, atomics),
    ROW("available", AVAILABLE, BOOLEAN),
    ROW("built_in_kernels", BUILT_IN_KERNELS, STRING),
    ROW("built_in_kernels_with_version", BUILT_IN_KERNELS_WITH_VERSION, VERSIONS),
    ROW("compiler_available", COMPILER_AVAILABLE, BOOLEAN),
    NAMED("device_enqueue_capabilities", DEVICE_ENQUEUE_CAPABILITIES, FLAGS, enqueues),
    NAMED("double_fp_config", DOUBLE_FP_CONFIG, FLAGS, fp),
    ROW("endian_little", ENDIAN_LITTLE, BOOLEAN),
    ROW("error_correction_support", ERROR_CORRECTION_SUPPORT, BOOLEAN),
    NAMED("execution_capabilities", EXECUTION_CAPABILITIES, FLAGS, executions),
    ROW("extensions", EXTENSIONS, STRING),
    ROW("extensions_with_version", EXTENSIONS_WITH_VERSION, VERSIONS),
    ROW("generic_address_space_support", GENERIC_ADDRESS_SPACE_SUPPORT, BOOLEAN),
    ROW("global_mem_cacheline_size", GLOBAL_MEM_CACHELINE_SIZE, INTEGER),
    ROW("global_mem_cache_size", GLOBAL_MEM_CACHE_SIZE, INTEGER),
    NAMED("global_mem_cache_type", GLOBAL_MEM_CACHE_TYPE, ENUM, caches),
    ROW("global_mem_size", GLOBAL_MEM_SIZE, INTEGER),
    ROW("global_variable_preferred_total_size", GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, INTEGER),
    NAMED("half_fp_config", HALF_FP_CONFIG, FLAGS, fp),
    ROW("host_unified_memory", HOST_UNIFIED_MEMORY, BOOLEAN),
    ROW("ils_with_version", ILS_WITH_VERSION, VERSIONS),
    ROW("il_version", IL_VERSION, STRING),
    ROW("image2d_max_height", IMAGE2D_MAX_HEIGHT, INTEGER),
    ROW("image2d_max_width", IMAGE2D_MAX_WIDTH, INTEGER),
    ROW("image3d_max_depth", IMAGE3D_MAX_DEPTH, INTEGER),
    ROW("image3d_max_height", IMAGE3D_MAX_HEIGHT, INTEGER),
    ROW("image3d_max_width", IMAGE3D_MAX_WIDTH, INTEGER),
    ROW("image_base_address_alignment", IMAGE_BASE_ADDRESS_ALIGNMENT, INTEGER),
    ROW("image_max_array_size", IMAGE_MAX_ARRAY_SIZE, INTEGER),
    ROW("image_max_buffer_size", IMAGE_MAX_BUFFER_SIZE, INTEGER),
    ROW("image_pitch_alignment", IMAGE_PITCH_ALIGNMENT, INTEGER),
    ROW("image_support", IMAGE_SUPPORT, BOOLEAN),
    ROW("latest_conformance_version_passed", LATEST_CONFORMANCE_VERSION_PASSED, STRING),
    ROW("linker_available", LINKER_AVAILABLE, BOOLEAN),
    ROW("local_mem_size", LOCAL_MEM_SIZE, INTEGER),
    NAMED("local_mem_type", LOCAL_MEM_TYPE, ENUM, local_memories),
    ROW("max_clock_frequency", MAX_CLOCK_FREQUENCY, INTEGER),
    ROW("max_compute_units", MAX_COMPUTE_UNITS, INTEGER),
    ROW("max_constant_args", MAX_CONSTANT_ARGS, INTEGER),
    ROW("max_constant_buffer_size", MAX_CONSTANT_BUFFER_SIZE, INTEGER),
    ROW("max_global_variable_size", MAX_GLOBAL_VARIABLE_SIZE, INTEGER),
    ROW("max_mem_alloc_size", MAX_MEM_ALLOC_SIZE, INTEGER),
    ROW("max_num_sub_groups", MAX_NUM_SUB_GROUPS, INTEGER),
    ROW("max_on_device_events", MAX_ON_DEVICE_EVENTS, INTEGER),
    ROW("max_on_device_queues", MAX_ON_DEVICE_QUEUES, INTEGER),
    ROW("max_parameter_size", MAX_PARAMETER_SIZE, INTEGER),
    ROW("max_pipe_args", MAX_PIPE_ARGS, INTEGER),
    ROW("max_read_image_args", MAX_READ_IMAGE_ARGS, INTEGER),
    ROW("max_read_write_image_args", MAX_READ_WRITE_IMAGE_ARGS, INTEGER),
    ROW("max_samplers", MAX_SAMPLERS, INTEGER),
    ROW("max_work_group_size", MAX_WORK_GROUP_SIZE, INTEGER),
    ROW("max_work_item_dimensions", MAX_WORK_ITEM_DIMENSIONS, INTEGER),
    ROW("max_work_item_sizes", MAX_WORK_ITEM_SIZES, SIZES),
    ROW("max_write_image_args", MAX_WRITE_IMAGE_ARGS, INTEGER),
    ROW("mem_base_addr_align", MEM_BASE_ADDR_ALIGN, INTEGER),
    ROW("min_data_type_align_size", MIN_DATA_TYPE_ALIGN_SIZE, INTEGER),
    ROW("name", NAME, STRING),
    ROW("native_vector_width_char", NATIVE_VECTOR_WIDTH_CHAR, INTEGER),
    ROW("native_vector_width_double", NATIVE_VECTOR_WIDTH_DOUBLE, INTEGER),
    ROW("native_vector_width_float", NATIVE_VECTOR_WIDTH_FLOAT, INTEGER),
    ROW("native_vector_width_half", NATIVE_VECTOR_WIDTH_HALF, INTEGER),
    ROW("native_vector_width_int", NATIVE_VECTOR_WIDTH_INT, INTEGER),
    ROW("native_vector_width_long", NATIVE_VECTOR_WIDTH_LONG, INTEGER),
    ROW("native_vector_width_short", NATIVE_VECTOR_WIDTH_SHORT, INTEGER),
    ROW("non_uniform_work_group_support", NON_UNIFORM_WORK_GROUP_SUPPORT, BOOLEAN),
    ROW("numeric_version", NUMERIC_VERSION, INTEGER),
    ROW("opencl_c_all_versions", OPENCL_C_ALL_VERSIONS, VERSIONS),
    ROW("opencl_c_features", OPENCL_C_FEATURES, VERSIONS),
    ROW("opencl_c_version", OPENCL_C_VERSION, STRING),
    NAMED("partition_affinity_domain", PARTITION_AFFINITY_DOMAIN, FLAGS, lcl_affinity_domains),
    ROW("partition_max_sub_devices", PARTITION_MAX_SUB_DEVICES, INTEGER),
    NAMED("partition_properties", PARTITION_PROPERTIES, ENUMS, partitions),
    NAMED("partition_type", PARTITION_TYPE, ENUMS, partitions),
    ROW("pipe_max_active_reservations", PIPE_MAX_ACTIVE_RESERVATIONS, INTEGER),
    ROW("pipe_max_packet_size", PIPE_MAX_PACKET_SIZE, INTEGER),
    ROW("pipe_support", PIPE_SUPPORT, BOOLEAN),
    ROW("preferred_global_atomic_alignment", PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, INTEGER),
    ROW("preferred_interop_user_sync", PREFERRED_INTEROP_USER_SYNC, BOOLEAN),
    ROW("preferred_local_atomic_alignment", PREFERRED_LOCAL_ATOMIC_ALIGNMENT, INTEGER),
    ROW("preferred_platform_atomic_alignment", PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, INTEGER),
    ROW("preferred_vector_width_char", PREFERRED_VECTOR_WIDTH_CHAR, INTEGER),
    ROW("preferred_vector_width_double", PREFERRED_VECTOR_WIDTH_DOUBLE, INTEGER),
    ROW("preferred_vector_width_float", PREFERRED_VECTOR_WIDTH_FLOAT, INTEGER),
    ROW("preferred_vector_width_half", PREFERRED_VECTOR_WIDTH_HALF, INTEGER),
    ROW("preferred_vector_width_int", PREFERRED_VECTOR_WIDTH_INT, INTEGER),
    ROW("preferred_vector_width_long", PREFERRED_VECTOR_WIDTH_LONG, INTEGER),
    ROW("preferred_vector_width_short", PREFERRED_VECTOR_WIDTH_SHORT, INTEGER),
    ROW("preferred_work_group_size_multiple", PREFERRED_WORK_GROUP_SIZE_MULTIPLE, INTEGER),
    ROW("printf_buffer_size", PRINTF_BUFFER_SIZE, INTEGER),
    ROW("profile", PROFILE, STRING),
    ROW("profiling_timer_resolution", PROFILING_TIMER_RESOLUTION, INTEGER),
    ROW("queue_on_device_max_size", QUEUE_ON_DEVICE_MAX_SIZE, INTEGER),
    ROW("queue_on_device_preferred_size", QUEUE_ON_DEVICE_PREFERRED_SIZE, INTEGER),
    NAMED("queue_on_device_properties", QUEUE_ON_DEVICE_PROPERTIES, FLAGS, queues),
    NAMED("queue_on_host_properties", QUEUE_ON_HOST_PROPERTIES, FLAGS, queues),
    NAMED("queue_properties", QUEUE_PROPERTIES, FLAGS, queues),
    NAMED("single_fp_config", SINGLE_FP_CONFIG, FLAGS, fp),
    ROW("sub_group_independent_forward_progress", SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, BOOLEAN),
    NAMED("svm_capabilities", SVM_CAPABILITIES, FLAGS, svm),
    ROW("vendor", VENDOR, STRING),
    ROW("vendor_id", VENDOR_ID, INTEGER),
    ROW("version", VERSION, STRING),
    ROW("work_group_collective_functions_support", WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        BOOLEAN),
    {0},
};
