/* Every form of transfer. `host` is page-locked and `heap` comes from malloc. */
#include "worker.h"

#include <stdlib.h>

static const size_t corner[] = {0, 0, 0};
static const float sevens[] = {7, 7, 7, 7};

/* A whole image, and the middle quarter of a square matrix with its rows in bytes. */
#define PIXELS ((size_t[]){job.width, job.width, 1})
#define PITCH (job.width * sizeof(float))
#define INSET ((size_t[]){PITCH / 4, job.width / 4, 0})
#define BLOCK INSET, corner, ((size_t[]){PITCH / 2, job.width / 2, 1}), PITCH, 0, PITCH, 0

static void upload(void) {
    CHECK(clEnqueueWriteBuffer(queue, job.y, CL_FALSE, 0, job.bytes, job.host, NO_EVENTS));
}

static void download(void) {
    read_floats(job.x, job.n, job.host);
}

static void write_string(void) {
    CHECK(clEnqueueWriteBuffer(queue, job.y, CL_TRUE, 0, job.bytes, job.heap, NO_EVENTS));
}

static void read_string(void) {
    float *fresh = MADE(malloc(job.bytes));
    read_floats(job.x, job.n, fresh);
    free(job.heap);
    job.heap = fresh;
}

static void enqueue_write(void) {
    cl_event event;
    CHECK(clEnqueueWriteBuffer(queue, job.y, CL_FALSE, 0, job.bytes, job.host, 0, NULL, &event));
    CHECK(clReleaseEvent(event));
}

static void enqueue_read(void) {
    cl_event event;
    CHECK(clEnqueueReadBuffer(queue, job.x, CL_FALSE, 0, job.bytes, job.host, 0, NULL, &event));
    CHECK(clReleaseEvent(event));
}

static void write_range(void) {
    size_t skip = sizeof(float);
    CHECK(
        clEnqueueWriteBuffer(queue, job.y, CL_FALSE, skip, job.bytes - skip, job.host, NO_EVENTS));
}

static void read_range(void) {
    size_t skip = sizeof(float);
    CHECK(clEnqueueReadBuffer(queue, job.x, CL_TRUE, skip, job.bytes - skip, job.host, NO_EVENTS));
}

static void fill(void) {
    CHECK(clEnqueueFillBuffer(queue, job.y, sevens, sizeof(float), 0, job.bytes, NO_EVENTS));
}

static void copy(void) {
    CHECK(clEnqueueCopyBuffer(queue, job.x, job.y, 0, 0, job.bytes, NO_EVENTS));
}

static void copy_overlap(void) {
    size_t skip = sizeof(float);
    CHECK(clEnqueueCopyBuffer(queue, job.y, job.x, 0, 0, job.bytes - skip, NO_EVENTS));
    CHECK(clEnqueueCopyBuffer(queue, job.x, job.y, 0, skip, job.bytes - skip, NO_EVENTS));
}

static void write_rect(void) {
    CHECK(clEnqueueWriteBufferRect(queue, job.y, CL_FALSE, BLOCK, job.host, NO_EVENTS));
}

static void read_rect(void) {
    CHECK(clEnqueueReadBufferRect(queue, job.x, CL_TRUE, BLOCK, job.host, NO_EVENTS));
}

static void copy_rect(void) {
    CHECK(clEnqueueCopyBufferRect(queue, job.x, job.y, BLOCK, NO_EVENTS));
}

static float *map_y(cl_map_flags access) {
    return MADE(clEnqueueMapBuffer(queue, job.y, CL_TRUE, access, 0, job.bytes, NO_EVENTS, NULL));
}

static void map_read(void) {
    float *values = map_y(CL_MAP_READ);
    job.total = values[job.n - 1];
    CHECK(clEnqueueUnmapMemObject(queue, job.y, values, NO_EVENTS));
}

static void map_update(void) {
    float *values = map_y(CL_MAP_READ | CL_MAP_WRITE);
    values[0] = 7;
    CHECK(clEnqueueUnmapMemObject(queue, job.y, values, NO_EVENTS));
}

static void migrate(void) {
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &job.y, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &job.y, 0, NO_EVENTS));
}

static void image_write(void) {
    CHECK(
        clEnqueueWriteImage(queue, job.image, CL_FALSE, corner, PIXELS, 0, 0, job.host, NO_EVENTS));
}

static void image_read(void) {
    CHECK(clEnqueueReadImage(queue, job.other_image, CL_TRUE, corner, PIXELS, 0, 0, job.host,
                             NO_EVENTS));
}

static void image_fill(void) {
    CHECK(clEnqueueFillImage(queue, job.image, sevens, corner, PIXELS, NO_EVENTS));
}

static void image_copy(void) {
    CHECK(clEnqueueCopyImage(queue, job.other_image, job.image, corner, corner, PIXELS, NO_EVENTS));
}

static void image_to_buffer(void) {
    CHECK(clEnqueueCopyImageToBuffer(queue, job.other_image, job.y, corner, PIXELS, 0, NO_EVENTS));
}

static void buffer_to_image(void) {
    CHECK(clEnqueueCopyBufferToImage(queue, job.y, job.image, 0, corner, PIXELS, NO_EVENTS));
}

static void svm_write(void) {
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, job.svm, job.host, job.bytes, NO_EVENTS));
}

static void svm_read(void) {
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, job.host, job.other_svm, job.bytes, NO_EVENTS));
}

static void svm_fill(void) {
    CHECK(clEnqueueSVMMemFill(queue, job.svm, sevens, sizeof(float), job.bytes, NO_EVENTS));
}

static void svm_copy(void) {
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, job.svm, job.other_svm, job.bytes, NO_EVENTS));
}

const struct workload transfer_workloads[] = {
    {"upload", prepare_hosts, upload, IN_Y},
    {"download", prepare_hosts, download, IN_HOST},
    {"write_string", prepare_hosts, write_string, IN_Y},
    {"read_string", prepare_hosts, read_string, IN_HEAP},
    {"enqueue_write", prepare_hosts, enqueue_write, IN_Y},
    {"enqueue_read", prepare_hosts, enqueue_read, IN_HOST},
    {"write_range", prepare_hosts, write_range, IN_Y},
    {"read_range", prepare_hosts, read_range, IN_HOST},
    {"fill", prepare_buffers, fill, IN_Y},
    {"copy", prepare_buffers, copy, IN_Y},
    {"copy_overlap", prepare_buffers, copy_overlap, IN_Y},
    {"write_rect", prepare_hosts, write_rect, IN_Y},
    {"read_rect", prepare_hosts, read_rect, IN_HOST},
    {"copy_rect", prepare_buffers, copy_rect, IN_Y},
    {"map_read", prepare_buffers, map_read, IN_TOTAL},
    {"map_update", prepare_buffers, map_update, IN_Y},
    {"migrate", prepare_buffers, migrate, IN_Y},
    {"image_write", prepare_images, image_write, IN_IMAGE},
    {"image_read", prepare_images, image_read, IN_HOST},
    {"image_fill", prepare_images, image_fill, IN_IMAGE},
    {"image_copy", prepare_images, image_copy, IN_IMAGE},
    {"image_to_buffer", prepare_images, image_to_buffer, IN_Y},
    {"buffer_to_image", prepare_images, buffer_to_image, IN_IMAGE},
    {"svm_write", prepare_svm, svm_write, IN_SVM},
    {"svm_read", prepare_svm, svm_read, IN_HOST},
    {"svm_fill", prepare_svm, svm_fill, IN_SVM},
    {"svm_copy", prepare_svm, svm_copy, IN_SVM},
    {NULL, NULL, NULL, IN_NOTHING},
};
