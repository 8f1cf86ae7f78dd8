/* Every form of launch, the pipeline, and small operations on objects. */
#include "worker.h"

enum { ITEMS = 64, ALIGNED = 256, CHUNKS = 16 };

static void prepare_saxpy(void) {
    prepare_hosts();
    job.kernel = new_kernel("saxpy", "saxpy");
}

static void set_numbers(cl_int n) {
    float a = (float)job.turn;
    SET_ARG(0, float, a);
    SET_ARG(3, cl_int, n);
}

static void set_saxpy(cl_mem x, cl_mem y, cl_int n) {
    set_numbers(n);
    SET_ARG(1, cl_mem, x);
    SET_ARG(2, cl_mem, y);
}

/* Keeps the launch's event in place of the one before, which it may wait for. */
static void launch_with_event(cl_command_queue on, bool chained) {
    size_t size = ITEMS;
    cl_event before = job.event;
    cl_uint waits = chained && before;
    CHECK(clEnqueueNDRangeKernel(on, job.kernel, 1, NULL, &size, NULL, waits,
                                 waits ? &before : NULL, &job.event));
    if (before) CHECK(clReleaseEvent(before));
}

static void launch(void) {
    set_saxpy(job.x, job.y, ITEMS);
    launch_on(queue, ITEMS, 0);
}

static void launch_read(void) {
    launch();
    read_floats(job.y, 1, job.heap);
}

static void round_trip(void) {
    CHECK(clEnqueueWriteBuffer(queue, job.x, CL_TRUE, 0, job.bytes, job.heap, NO_EVENTS));
    launch();
    read_floats(job.y, job.n, job.heap);
}

static void launch_event(void) {
    set_saxpy(job.x, job.y, ITEMS);
    launch_with_event(queue, false);
}

static void launch_wait(void) {
    launch_event();
    CHECK(clWaitForEvents(1, &job.event));
}

static void launch_bound(void) {
    if (!job.event) set_saxpy(job.x, job.y, ITEMS);
    launch_with_event(queue, false);
}

static void launch_after(void) {
    set_saxpy(job.x, job.y, ITEMS);
    launch_with_event(queue, true);
}

static void launch_padded(void) {
    set_saxpy(job.x, job.y, ITEMS - 4);
    launch_on(queue, ITEMS, ITEMS / 2);
}

static void prepare_range(void) {
    cl_buffer_region part = {ALIGNED * sizeof(float), ITEMS * sizeof(float)};
    prepare_saxpy();
    job.w = MADE(clCreateSubBuffer(job.x, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL));
}

static void launch_range(void) {
    set_saxpy(job.w, job.y, ITEMS);
    launch_on(queue, ITEMS, 0);
}

static void launch_staged(void) {
    size_t offset = sizeof(float), size = ITEMS * sizeof(float);
    CHECK(clEnqueueCopyBuffer(queue, job.y, job.z, offset, 0, size, NO_EVENTS));
    set_saxpy(job.x, job.z, ITEMS);
    launch_on(queue, ITEMS, 0);
    CHECK(clEnqueueCopyBuffer(queue, job.z, job.y, 0, offset, size, NO_EVENTS));
}

static cl_command_queue new_queue(cl_command_queue_properties properties) {
    return MADE(clCreateCommandQueue(context, device, properties, NULL));
}

static void prepare_queues(void) {
    prepare_saxpy();
    job.queues[0] = new_queue(0);
    job.queues[1] = new_queue(0);
}

static void launch_queues(void) {
    cl_command_queue on = job.queues[job.turn % 2];
    set_saxpy(job.x, job.y, ITEMS);
    launch_with_event(on, true);
    CHECK(clFlush(on));
}

static void prepare_unordered(void) {
    prepare_saxpy();
    job.queues[0] = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void launch_unordered(void) {
    set_saxpy(job.x, job.y, ITEMS);
    launch_with_event(job.queues[0], true);
}

static void prepare_shared(void) {
    prepare_svm();
    job.kernel = new_kernel("saxpy", "saxpy");
}

static void launch_svm(void) {
    set_numbers(ITEMS);
    CHECK(clSetKernelArgSVMPointer(job.kernel, 1, job.other_svm));
    CHECK(clSetKernelArgSVMPointer(job.kernel, 2, job.svm));
    launch_on(queue, ITEMS, 0);
}

static void use_form(const char *name) {
    if (!job.kernel) job.kernel = new_kernel("forms", name);
}

static void launch_2d(void) {
    size_t offset[] = {1, 1}, size[] = {8, 8}, group[] = {4, 4};
    float a = (float)job.turn;
    use_form("tile");
    SET_ARG(0, float, a);
    SET_ARG(1, cl_mem, job.y);
    CHECK(clEnqueueNDRangeKernel(queue, job.kernel, 2, offset, size, group, NO_EVENTS));
}

static void launch_local(void) {
    use_form("mirror");
    SET_ARG(0, cl_mem, job.y);
    CHECK(clSetKernelArg(job.kernel, 1, ITEMS * sizeof(float), NULL));
    launch_on(queue, ITEMS, ITEMS);
}

static void launch_struct(void) {
    struct body {
        cl_float4 position;
        cl_float mass;
        cl_int tag;
    } body = {{{1, 2, 3, 4}}, 5, 6};
    use_form("weigh");
    SET_ARG(0, struct body, body);
    SET_ARG(1, cl_mem, job.y);
    launch_on(queue, ITEMS, 0);
}

static cl_sampler new_sampler(void) {
    return MADE(
        clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL));
}

static void launch_image(void) {
    if (!job.sampler) job.sampler = new_sampler();
    use_form("look_up");
    SET_ARG(0, cl_mem, job.other_image);
    SET_ARG(1, cl_sampler, job.sampler);
    SET_ARG(2, cl_mem, job.y);
    launch_on(queue, job.n / 4, 0);
}

static void spin_on(cl_command_queue on, cl_mem buffer, size_t size) {
    cl_int steps = (cl_int)job.width;
    use_form("spin");
    SET_ARG(0, cl_int, steps);
    SET_ARG(1, cl_mem, buffer);
    launch_on(on, size, 0);
}

static void spin(void) {
    spin_on(queue, job.y, job.n);
}

static void prepare_pipeline(void) {
    prepare_hosts();
    job.queues[0] = new_queue(0);
    job.queues[1] = new_queue(0);
}

static void pipeline(size_t lanes) {
    size_t size = job.n / CHUNKS, bytes = size * sizeof(float);
    for (size_t i = 0; i < CHUNKS; i++) {
        cl_command_queue on = job.queues[i % lanes];
        cl_mem buffer = i % lanes ? job.x : job.y;
        float *chunk = job.host + i * size;
        CHECK(clEnqueueWriteBuffer(on, buffer, CL_FALSE, 0, bytes, chunk, NO_EVENTS));
        spin_on(on, buffer, size);
        CHECK(clEnqueueReadBuffer(on, buffer, CL_FALSE, 0, bytes, chunk, NO_EVENTS));
        CHECK(clFlush(on));
    }
}

static void one_queue(void) {
    pipeline(1);
}

static void two_queues(void) {
    pipeline(2);
}

static void device_property(void) {
    cl_uint units;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    job.total = units;
}

static void marker_wait(void) {
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CHECK(clWaitForEvents(1, &marker));
    CHECK(clReleaseEvent(marker));
}

static void create_buffer(void) {
    CHECK(clReleaseMemObject(new_buffer(job.n)));
}

static void create_queue(void) {
    CHECK(clReleaseCommandQueue(new_queue(0)));
}

static void create_sampler(void) {
    CHECK(clReleaseSampler(new_sampler()));
}

static void prepare_first(void) {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    job.kernel = new_kernel("saxpy", "saxpy");
    job.x = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL));
    job.y = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL));
}

static void first_kernel(void) {
    set_saxpy(job.x, job.y, 3);
    launch_on(queue, 3, 0);
}

const struct workload launch_workloads[] = {
    {"launch", prepare_saxpy, launch, IN_Y},
    {"launch_read", prepare_saxpy, launch_read, IN_Y},
    {"round_trip", prepare_saxpy, round_trip, IN_HEAP},
    {"launch_event", prepare_saxpy, launch_event, IN_Y},
    {"launch_wait", prepare_saxpy, launch_wait, IN_Y},
    {"launch_bound", prepare_saxpy, launch_bound, IN_Y},
    {"launch_after", prepare_saxpy, launch_after, IN_Y},
    {"launch_padded", prepare_saxpy, launch_padded, IN_Y},
    {"launch_range", prepare_range, launch_range, IN_Y},
    {"launch_staged", prepare_saxpy, launch_staged, IN_Y},
    {"launch_queues", prepare_queues, launch_queues, IN_Y},
    {"launch_unordered", prepare_unordered, launch_unordered, IN_Y},
    {"launch_svm", prepare_shared, launch_svm, IN_SVM},
    {"launch_2d", prepare_buffers, launch_2d, IN_Y},
    {"launch_local", prepare_buffers, launch_local, IN_Y},
    {"launch_struct", prepare_buffers, launch_struct, IN_Y},
    {"launch_image", prepare_images, launch_image, IN_Y},
    {"spin", prepare_buffers, spin, IN_Y},
    {"one_queue", prepare_pipeline, one_queue, IN_HOST},
    {"two_queues", prepare_pipeline, two_queues, IN_HOST},
    {"device_property", NULL, device_property, IN_TOTAL},
    {"marker_wait", NULL, marker_wait, IN_NOTHING},
    {"create_buffer", NULL, create_buffer, IN_NOTHING},
    {"create_queue", NULL, create_queue, IN_NOTHING},
    {"create_sampler", NULL, create_sampler, IN_NOTHING},
    {"first_kernel", prepare_first, first_kernel, IN_Y},
    {NULL, NULL, NULL, IN_NOTHING},
};
