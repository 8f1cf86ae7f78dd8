/* An OpenCL layer that gives any driver cl_khr_gl_sharing, by copying, and refuses what the
 * extension's specification refuses. With TEST_GL_ELSEWHERE set, no device can share with the
 * OpenGL context, as when OpenGL runs on another maker's GPU. It serves one thread. */
#define CL_TARGET_OPENCL_VERSION 300
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_layer.h>
#include <EGL/egl.h>
#include <GL/gl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 1024 };

static cl_icd_dispatch driver;
static cl_context sharing_context; /* the newest one */

/* Newest last, since a handle may be used again. */
static struct shared {
    cl_mem handle;
    GLuint id;
    GLint level, width, height;
    GLenum layout, type; /* 0 for a buffer */
    size_t size;
    bool acquired;
} objects[MOST_OBJECTS];
static size_t object_count;

static cl_int device_info(cl_device_id device, cl_device_info query, size_t room, void *value,
                          size_t *size) {
    static const char added[] = "cl_khr_gl_sharing ";
    size_t skip = query == CL_DEVICE_EXTENSIONS ? sizeof added - 1 : 0;
    if (value && room < skip) return CL_INVALID_VALUE;
    if (value) value = (char *)memcpy(value, added, skip) + skip;
    cl_int status = driver.clGetDeviceInfo(device, query, value ? room - skip : 0, value, size);
    if (size) *size += skip;
    return status;
}

static cl_context_properties property(const cl_context_properties *list,
                                      cl_context_properties key) {
    for (; list && *list; list += 2)
        if (*list == key) return list[1];
    return 0;
}

static bool names_our_context(const cl_context_properties *list) {
    return !getenv("TEST_GL_ELSEWHERE") && property(list, CL_CONTEXT_PLATFORM) &&
           property(list, CL_GL_CONTEXT_KHR) == (cl_context_properties)eglGetCurrentContext() &&
           property(list, CL_EGL_DISPLAY_KHR) == (cl_context_properties)eglGetCurrentDisplay();
}

static cl_int gl_context_info(const cl_context_properties *list, cl_gl_context_info query,
                              size_t room, void *value, size_t *size) {
    if (query != CL_DEVICES_FOR_GL_CONTEXT_KHR) return CL_INVALID_VALUE;
    if (!names_our_context(list)) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    cl_uint count = 0;
    cl_int status = driver.clGetDeviceIDs(
        (cl_platform_id)property(list, CL_CONTEXT_PLATFORM), /* NOLINT(performance-no-int-to-ptr) */
        CL_DEVICE_TYPE_ALL, (cl_uint)(room / sizeof(cl_device_id)), value, &count);
    if (size) *size = count * sizeof(cl_device_id);
    return status;
}

static void *function_address(cl_platform_id platform, const char *name) {
    if (strcmp(name, "clGetGLContextInfoKHR") == 0) return (void *)gl_context_info;
    return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void *refuse(cl_int *status, cl_int code) {
    *status = code;
    return NULL;
}

static cl_context create_context(const cl_context_properties *list, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status) {
    bool shares = property(list, CL_GL_CONTEXT_KHR);
    if (shares && !names_our_context(list))
        return refuse(status, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    cl_context context =
        driver.clCreateContext(shares ? NULL : list, count, devices, notify, data, status);
    if (shares) sharing_context = context;
    return context;
}

static cl_mem remember(struct shared object) {
    if (object_count == MOST_OBJECTS) abort();
    objects[object_count++] = object;
    return object.handle;
}

static cl_mem from_buffer(cl_context context, cl_mem_flags flags, cl_GLuint id, cl_int *status) {
    GLint size = 0;
    if (context != sharing_context) return refuse(status, CL_INVALID_CONTEXT);
    if (glIsBuffer(id)) glGetNamedBufferParameteriv(id, GL_BUFFER_SIZE, &size);
    if (size == 0) return refuse(status, CL_INVALID_GL_OBJECT);
    cl_mem handle = driver.clCreateBuffer(context, flags, (size_t)size, NULL, status);
    return remember((struct shared){handle, id, .size = (size_t)size});
}

static cl_mem from_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                           cl_GLuint id, cl_int *status) {
    if (context != sharing_context) return refuse(status, CL_INVALID_CONTEXT);
    if (target != GL_TEXTURE_2D) return refuse(status, CL_INVALID_VALUE);
    struct shared object = {NULL, id, level, .layout = GL_RGBA};
    GLint internal = 0;
    glGetTextureLevelParameteriv(id, level, GL_TEXTURE_WIDTH, &object.width);
    glGetTextureLevelParameteriv(id, level, GL_TEXTURE_HEIGHT, &object.height);
    glGetTextureLevelParameteriv(id, level, GL_TEXTURE_INTERNAL_FORMAT, &internal);
    GLint filter = 0, smaller = 0;
    glGetTextureParameteriv(id, GL_TEXTURE_MIN_FILTER, &filter);
    glGetTextureLevelParameteriv(id, 1, GL_TEXTURE_WIDTH, &smaller);
    if (filter != GL_NEAREST && filter != GL_LINEAR && !smaller)
        return refuse(status, CL_INVALID_GL_OBJECT); /* it is incomplete */
    bool floats = internal == GL_RGBA32F;
    if (!floats && internal != GL_RGBA8 && internal != GL_RGBA)
        return refuse(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    object.type = floats ? GL_FLOAT : GL_UNSIGNED_BYTE;
    cl_image_format format = {CL_RGBA, floats ? CL_FLOAT : CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = (size_t)object.width,
                           .image_height = (size_t)object.height};
    object.size = shape.image_width * shape.image_height * (floats ? 16 : 4);
    object.handle = driver.clCreateImage(context, flags, &format, &shape, NULL, status);
    return remember(object);
}

static cl_int take(cl_command_queue queue, const struct shared *object, void *bytes) {
    const size_t origin[3] = {0}, size[3] = {(size_t)object->width, (size_t)object->height, 1};
    if (!object->layout) {
        glGetNamedBufferSubData(object->id, 0, (GLsizeiptr)object->size, bytes);
        return driver.clEnqueueWriteBuffer(queue, object->handle, CL_TRUE, 0, object->size, bytes,
                                           0, NULL, NULL);
    }
    glGetTextureImage(object->id, object->level, object->layout, object->type,
                      (GLsizei)object->size, bytes);
    return driver.clEnqueueWriteImage(queue, object->handle, CL_TRUE, origin, size, 0, 0, bytes, 0,
                                      NULL, NULL);
}

static cl_int give(cl_command_queue queue, const struct shared *object, void *bytes) {
    const size_t origin[3] = {0}, size[3] = {(size_t)object->width, (size_t)object->height, 1};
    cl_int status;
    if (!object->layout) {
        status = driver.clEnqueueReadBuffer(queue, object->handle, CL_TRUE, 0, object->size, bytes,
                                            0, NULL, NULL);
        glNamedBufferSubData(object->id, 0, (GLsizeiptr)object->size, bytes);
        return status;
    }
    status = driver.clEnqueueReadImage(queue, object->handle, CL_TRUE, origin, size, 0, 0, bytes, 0,
                                       NULL, NULL);
    glTextureSubImage2D(object->id, object->level, 0, 0, object->width, object->height,
                        object->layout, object->type, bytes);
    return status;
}

static cl_int move(bool acquiring, cl_command_queue queue, cl_mem handle) {
    size_t place = object_count;
    while (place && objects[place - 1].handle != handle) place--;
    if (place == 0) return CL_INVALID_GL_OBJECT;
    struct shared *object = &objects[place - 1];
    if (object->acquired == acquiring) return CL_INVALID_OPERATION;
    void *bytes = malloc(object->size);
    if (!bytes) return CL_OUT_OF_HOST_MEMORY;
    cl_int status = (acquiring ? take : give)(queue, object, bytes);
    free(bytes);
    if (status == CL_SUCCESS) object->acquired = acquiring;
    return status;
}

#define HANDOVER(name, acquiring)                                                                  \
    static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *handles,               \
                       cl_uint wait_count, const cl_event *after, cl_event *event) {               \
        cl_int status = count == 0 && handles ? CL_INVALID_VALUE : CL_SUCCESS;                     \
        if (!status && wait_count) status = driver.clWaitForEvents(wait_count, after);             \
        for (cl_uint i = 0; !status && i < count; i++)                                             \
            status = move(acquiring, queue, handles[i]);                                           \
        return status ? status : driver.clEnqueueMarkerWithWaitList(queue, 0, NULL, event);        \
    }

HANDOVER(acquire, true)
HANDOVER(release, false)

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *value, size_t *size) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (size) *size = sizeof version;
    if (value && room >= sizeof version) memcpy(value, &version, sizeof version);
    return query == CL_LAYER_API_VERSION ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **layer) {
    static const cl_icd_dispatch entry_points = {
        .clGetDeviceInfo = device_info,
        .clGetExtensionFunctionAddressForPlatform = function_address,
        .clGetGLContextInfoKHR = gl_context_info,
        .clCreateContext = create_context,
        .clCreateFromGLBuffer = from_buffer,
        .clCreateFromGLTexture = from_texture,
        .clEnqueueAcquireGLObjects = acquire,
        .clEnqueueReleaseGLObjects = release,
    };
    *count_out = sizeof driver / sizeof(void *);
    if (count < *count_out) return CL_INVALID_VALUE;
    driver = *target;
    *layer = &entry_points;
    return CL_SUCCESS;
}
