/* VkFFT is one header, which is compiled in here if the build has found it. It serves only to write
 * kernels: its calls of OpenCL reach the stand-ins below, which take them down as a script. */
#include "array/kernels/fft_script.h"

#include "base/error.h"
#include "base/scratch.h"

#ifndef HAS_VKFFT

struct lcl_fft_script *lcl_fft_script(lua_State *L, const struct lcl_fft *fft,
                                      const struct lcl_fft_limits *limits) {
    (void)fft, (void)limits;
    lcl_error(L, "this needs version 1.2.26 of the VkFFT library; on Debian or Ubuntu, install "
                 "libvkfft-dev, and then build this module again");
}

#else

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local struct {
    lua_State *L;
    const struct lcl_fft_limits *limits;
    struct lcl_fft_script *script;
    unsigned buffer_count;
} now;

/* OpenCL's handles are pointers to these. */
struct _cl_mem {
    unsigned number;
};

struct _cl_kernel {
    const char *source;
    struct lcl_fft_pass pass;
};

static void *allocate(size_t count, size_t size) {
    return lcl_scratch(now.L, count, size);
}

/* VkFFT would set the whole process's locale to get a decimal point. */
LCL_PRINTF(2) static int print_plainly(char *out, const char *format, ...) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) lcl_error(now.L, "not enough host memory for a locale");
    locale_t own = uselocale(plain);
    va_list arguments;
    va_start(arguments, format);
    int size = vsprintf(out, format, arguments);
    va_end(arguments);
    uselocale(own);
    freelocale(plain);
    return size;
}

/* VkFFT takes its tuning from the device's maker. That for NVIDIA serves for every GPU, but only
 * there must it leave a few bytes of local memory to the driver. */
static cl_int describe_device(cl_device_info query, void *value) {
    enum { NVIDIA = 0x10DE, RESERVED = 16 };
    bool as_nvidia = now.limits->gpu || now.limits->group < 256;
    size_t *sizes = value, group = now.limits->group;
    switch (query) {
    case CL_DEVICE_VENDOR_ID: *(cl_uint *)value = as_nvidia ? NVIDIA : 0; break;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: *(cl_uint *)value = 3; break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: sizes[0] = sizes[1] = sizes[2] = group; break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: sizes[0] = group; break;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        *(cl_ulong *)value =
            now.limits->local_bytes + (as_nvidia && !now.limits->nvidia ? RESERVED : 0);
        break;
    default: return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

static cl_mem new_table(size_t size, const void *contents) {
    cl_mem table = allocate(1, sizeof *table);
    table->number = now.buffer_count++;
    now.script->passes.bytes[table->number] = size;
    now.script->contents[table->number] = contents;
    return table;
}

/* Passes so far keep the old contents. */
static cl_int replace_table(cl_mem table, size_t size, const void *contents) {
    *table = *new_table(size, memcpy(allocate(size, 1), contents, size));
    return CL_SUCCESS;
}

static cl_kernel new_kernel(const char *source, const char *name) {
    cl_kernel kernel = allocate(1, sizeof *kernel);
    kernel->source = source;
    kernel->pass.kernel = name;
    return kernel;
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, const cl_mem *buffer) {
    kernel->pass.buffers[index] = (*buffer)->number;
    kernel->pass.buffer_count = index + 1;
    return CL_SUCCESS;
}

static cl_int set_offsets(cl_kernel kernel, size_t size) {
    kernel->pass.offset_size = size / 2;
    return CL_SUCCESS;
}

static cl_int add_pass(cl_kernel kernel, const size_t *items, const size_t *group) {
    struct lcl_fft_passes *passes = &now.script->passes;
    memcpy(kernel->pass.items, items, sizeof kernel->pass.items);
    memcpy(kernel->pass.group, group, sizeof kernel->pass.group);
    now.script->sources[passes->count] = kernel->source;
    passes->items[passes->count++] = kernel->pass;
    return CL_SUCCESS;
}

/* Memory lasts until the call ends, so nothing leaks however VkFFT is left. */
#undef sprintf
#define sprintf print_plainly
#define setlocale(...) NULL
#define malloc(size) allocate(size, 1)
#define calloc allocate
#define free(memory) (void)(memory)

#define CREATED(code, handle) (*(code) = CL_SUCCESS, handle)
#define clGetDeviceInfo(device, query, size, value, ...) describe_device(query, value)
#define clCreateBuffer(context, flags, size, contents, code)                                       \
    CREATED(code, new_table(size, contents))
#define clEnqueueWriteBuffer(queue, table, waits, offset, size, contents, ...)                     \
    replace_table(table, size, contents)
#define clCreateProgramWithSource(context, count, source, size, code)                              \
    CREATED(code, (cl_program) * (source))
#define clCreateKernel(program, name, code) CREATED(code, new_kernel((const char *)(program), name))
#define clSetKernelArg(kernel, index, size, value)                                                 \
    _Generic(value, void *: set_buffer(kernel, index, (void *)(value)), default: set_offsets(kernel, size))
#define clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, ...)                     \
    add_pass(kernel, items, group)
#define clCreateCommandQueue(context, device, properties, code) CREATED(code, NULL)
#define clBuildProgram(...) CL_SUCCESS
#define clFinish(...) CL_SUCCESS
#define clReleaseCommandQueue(...) CL_SUCCESS
#define clReleaseKernel(...) CL_SUCCESS
#define clReleaseMemObject(...) CL_SUCCESS
#define clReleaseProgram(...) CL_SUCCESS

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static void ensure(const struct lcl_fft *fft, VkFFTResult result) {
    if (result != VKFFT_SUCCESS)
        lcl_error(now.L, "VkFFT cannot transform a length of %zu on this device (its error %d)",
                  fft->length, (int)result);
}

static size_t part_size(const struct lcl_fft *fft) {
    return fft->is_double ? sizeof(cl_double) : sizeof(cl_float);
}

/* Of complex numbers, `length` for each line of the transform. Raises if they would not fit. */
static size_t bytes_for(const struct lcl_fft *fft, size_t length) {
    size_t each = fft->outer * fft->inner * 2 * part_size(fft);
    if (length > now.limits->max_allocation / each)
        lcl_error(now.L,
                  "the transform is too large: it needs %.0f bytes, and the device allocates at "
                  "most %zu at once",
                  (double)length * (double)each, now.limits->max_allocation);
    return length * each;
}

static VkFFTConfiguration configure(const struct lcl_fft *fft) {
    static cl_device_id no_device;
    static cl_context no_context;
    bool strided = fft->inner > 1;
    return (VkFFTConfiguration){
        .device = &no_device,
        .context = &no_context,
        .FFTdim = 1 + strided,
        .size = {strided ? fft->inner : fft->length, strided ? fft->length : fft->outer},
        .omitDimension = {strided},
        .numberBatches = strided ? fft->outer : 1,
        .doublePrecision = fft->is_double,
        .performR2C = fft->real,
        .normalize = fft->divides,
        .disableMergeSequencesR2C = !fft->pairs_rows,
        .registerBoost = now.limits->nvidia ? 0 : 1,
        .specifyOffsetsAtLaunch = 1,
        /* Its "input" is the real side, whichever way the transform goes. */
        .isInputFormatted = fft->real,
        .inverseReturnToInputBuffer = fft->real,
        .inputBufferStride = {fft->length},
        /* With both of these it plans nothing. It would plan the axis that it omits too. */
        .makeForwardPlanOnly = 1,
        .makeInversePlanOnly = 1,
    };
}

/* VkFFT takes a real row as half as many complex numbers only if it is long. That costs one more
 * pass and saves half of the arithmetic, which on a CPU is the greater part. */
static bool prefers_halving(const struct lcl_fft *fft) {
    enum { LEAST_LENGTH = 16, LEAST_SIZE = 4096 };
    return fft->real && !fft->pairs_rows && !now.limits->gpu && fft->length % 2 == 0 &&
           fft->length >= LEAST_LENGTH && fft->outer * fft->length >= LEAST_SIZE;
}

/* Splits the transform into passes. Returns false for an odd real one that needs more than one. */
static bool schedule(const struct lcl_fft *fft, VkFFTApplication *app, VkFFTPlan *plan,
                     unsigned axis) {
    VkFFTConfiguration *settings = &app->configuration;
    bool halves = prefers_halving(fft);
    if (halves) settings->performR2C = 0, settings->size[0] /= 2;
    VkFFTResult result = VkFFTScheduler(app, plan, axis, 0);
    if (result == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH && !app->useBluesteinFFT[axis]) {
        settings->coalescedMemory = 2 * part_size(fft); /* slower, but a pass can be longer */
        result = VkFFTScheduler(app, plan, axis, 0);
    }
    if (halves) settings->performR2C = plan->multiUploadR2C = 1, settings->size[0] *= 2;
    if (plan->multiUploadR2C && fft->length % 2) return false;
    ensure(fft, result);
    return true;
}

/* Sines from tables are three times as accurate as NVIDIA's own, and other devices' are slow or
 * may be far off. But the tables that join passes are as large as the data. */
static void write_kernels(const struct lcl_fft *fft, VkFFTApplication *app, VkFFTPlan *plan,
                          unsigned axis) {
    bool bluestein = app->useBluesteinFFT[axis],
         large_tables = fft->is_double || !now.limits->nvidia;
    memcpy(plan->inverseBluesteinAxes[axis], plan->axes[axis], sizeof plan->axes[axis]);
    for (size_t i = 0; i < plan->numAxisUploads[axis]; i++) {
        app->configuration.useLUT = i == 0 || large_tables;
        ensure(fft, VkFFTPlanAxis(app, plan, axis, i, fft->inverse, 0));
        if (bluestein && i > 0) ensure(fft, VkFFTPlanAxis(app, plan, axis, i, fft->inverse, 1));
    }
    app->configuration.useLUT = large_tables;
    if (plan->multiUploadR2C)
        ensure(fft, VkFFTPlanR2CMultiUploadDecomposition(app, plan, fft->inverse));
    if (bluestein) ensure(fft, VkFFTGeneratePhaseVectors(app, plan, axis, 0));
}

/* VkFFT is asked to work in place, and its first pass is then pointed at the input. */
static void take_passes(const struct lcl_fft *fft, VkFFTApplication *app, bool halved) {
    struct lcl_fft_passes *passes = &now.script->passes;
    cl_mem output = &(struct _cl_mem){LCL_FFT_OUTPUT}, spare = &(struct _cl_mem){LCL_FFT_SPARE},
           spectrum = &(struct _cl_mem){LCL_FFT_SPECTRUM};
    VkFFTLaunchParams buffers = {.buffer = fft->real && fft->inverse ? &spectrum : &output,
                                 .inputBuffer = &output,
                                 .tempBuffer = &spare};
    passes->first = passes->count;
    ensure(fft, VkFFTAppend(app, fft->inverse ? 1 : -1, &buffers));
    struct lcl_fft_pass *first = &passes->items[passes->first];
    first->buffers[0] = LCL_FFT_INPUT;
    first->unit = part_size(fft) * (fft->real && !fft->inverse && !halved ? 1 : 2);
    /* The pass that joins the halves would add the input's offset to the output's too. */
    if (halved && fft->inverse) first->unit = 0;
}

struct lcl_fft_script *lcl_fft_script(lua_State *L, const struct lcl_fft *fft,
                                      const struct lcl_fft_limits *limits) {
    struct lcl_fft_script *script = lcl_scratch(L, 1, sizeof *script);
    now.L = L, now.limits = limits, now.script = script, now.buffer_count = LCL_FFT_FIRST_TABLE;
    size_t *bytes = script->passes.bytes;
    bytes[LCL_FFT_SPARE] = bytes[LCL_FFT_SPECTRUM] =
        bytes_for(fft, fft->real ? fft->length / 2 + 1 : fft->length);

    VkFFTApplication app = {0};
    VkFFTConfiguration *settings = &app.configuration;
    VkFFTPlan *plan = allocate(1, sizeof *plan);
    unsigned axis = fft->inner > 1;
    ensure(fft, initializeVkFFT(&app, configure(fft)));
    *(fft->inverse ? &app.localFFTPlan_inverse : &app.localFFTPlan) = plan;
    *(fft->inverse ? &settings->makeForwardPlanOnly : &settings->makeInversePlanOnly) = 0;
    if (!schedule(fft, &app, plan, axis)) return script;

    if (app.useBluesteinFFT[axis] && plan->numAxisUploads[axis] > 1)
        bytes[LCL_FFT_SPARE] = bytes_for(fft, plan->actualFFTSizePerAxis[axis][axis]);
    settings->userTempBuffer = 1;
    settings->useUint64 = bytes[LCL_FFT_SPARE] / part_size(fft) > INT32_MAX;
    write_kernels(fft, &app, plan, axis);
    take_passes(fft, &app, plan->multiUploadR2C);
    return script;
}

#endif
