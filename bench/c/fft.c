/* VkFFT called directly, with its own settings, a plan made beforehand and memory for the result.
 */
#include "worker.h"

#ifdef HAS_VKFFT

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static VkFFTApplication plan;
static VkFFTLaunchParams buffers;
static int direction;

static void release_plan(void) {
    deleteVkFFT(&plan);
}

static void clear_ends(size_t rows, size_t width) {
    size_t bytes = rows * width * sizeof(float);
    job.heap = MADE(malloc(bytes));
    read_floats(job.x, rows * width, job.heap);
    for (float *row = job.heap; row < job.heap + rows * width; row += width)
        row[1] = row[width - 1] = 0;
    CHECK(clEnqueueWriteBuffer(queue, job.x, CL_TRUE, 0, bytes, job.heap, NO_EVENTS));
}

/* A workload's name says what it is: an inverse, real, or along both axes. */
static void prepare(void) {
    bool inverse = job.name[0] == 'i', real = job.name[inverse] == 'r';
    size_t rows = job.n / job.width, reals = real ? job.n : 2 * job.n,
           spectrum = real ? rows * (job.width / 2 + 1) * 2 : reals;
    bool both = strstr(job.name, "fftn");
    job.result_length = inverse ? reals : spectrum;
    job.x = new_noise(inverse ? spectrum : reals, 1);
    job.y = new_buffer(job.result_length);
    /* A real inverse has its result in the "input" buffer, and needs real numbers at the ends. */
    bool back = real && inverse;
    if (back) clear_ends(rows, spectrum / rows);
    buffers = (VkFFTLaunchParams){.commandQueue = &queue,
                                  .inputBuffer = back ? &job.y : &job.x,
                                  .buffer = back ? &job.x : &job.y};
    direction = inverse ? 1 : -1;
    plan = (VkFFTApplication){0};
    CHECK(initializeVkFFT(&plan, (VkFFTConfiguration){.device = &device,
                                                      .context = &context,
                                                      .FFTdim = 1 + both,
                                                      .size = {job.width, rows},
                                                      .performR2C = real,
                                                      .normalize = 1,
                                                      .useLUT = !on_gpu,
                                                      .isInputFormatted = 1,
                                                      .inverseReturnToInputBuffer = back,
                                                      .inputBufferStride = {job.width},
                                                      .makeForwardPlanOnly = !inverse,
                                                      .makeInversePlanOnly = inverse}));
    job.release = release_plan;
}

static void transform(void) {
    CHECK(VkFFTAppend(&plan, direction, &buffers));
}

#endif

const struct workload fft_workloads[] = {
#ifdef HAS_VKFFT
    {"fft", prepare, transform, IN_Y},   {"ifft", prepare, transform, IN_Y},
    {"fftn", prepare, transform, IN_Y},  {"rfft", prepare, transform, IN_Y},
    {"rfftn", prepare, transform, IN_Y}, {"irfft", prepare, transform, IN_Y},
#endif
    {NULL, NULL, NULL, IN_NOTHING},
};
