/* An OpenCL layer (OPENCL_LAYERS) for the specs. control.c says what it can do. */
#ifndef TEST_LAYER_H
#define TEST_LAYER_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdbool.h>

enum kind { DEVICE, CONTEXT, QUEUE, MEMORY, SVM, SAMPLER, PROGRAM, KERNEL, EVENT, KIND_COUNT };
enum pose {
    POSE_1_2 = 1,
    POSE_NO_FP64 = 2,
    POSE_NO_IMAGES = 4,
    POSE_GPU = 8,
    POSE_DEFINED_BUFFERS = 16,
    POSE_STRICT = 32,
    POSE_TWO_PLATFORMS = 64,
    POSE_FIRST_OLD = 128,
    POSE_FIRST_UNAVAILABLE = 256,
    POSE_FIRST_NO_COMPILER = 512,
    POSE_SMALL_KERNELS = 1024
};
enum { KEPT_ARGUMENTS = 64 };

/* calls.c: the driver below the layer, and the layer's own entry points. */
extern cl_icd_dispatch driver;
extern _Atomic bool layer_active;

/* ledger.c: the references that the application holds. */
extern const char *const kind_names[KIND_COUNT];
void ledger_retain(enum kind kind, void *handle);
bool ledger_release(enum kind kind, void *handle);
bool ledger_holds(enum kind kind, void *handle);
void **ledger_arguments(cl_kernel kernel);
bool ledger_charge(void *handle, size_t bytes);
void ledger_mark_failed(cl_event event);
bool ledger_any_failed(cl_uint count, const cl_event *events);
long ledger_live(enum kind kind);
size_t ledger_bytes(void);
void ledger_set_cap(size_t bytes);
void ledger_note_misuse(const char *what, const char *subject);
bool ledger_take_misuse(char *text, size_t size);

/* faults.c: counts calls, and says which of them fail. */
struct fault {
    long countdown, repeats;
    cl_int code;
    char call[48];
};
cl_int fault_enter(const char *call, int version);
bool fault_hits_command(const char *call);
void fault_plan(bool command, struct fault fault);
const char *fault_fired(void);
long fault_calls(const char *call);

/* pose.c: answers to queries as another platform or device would give them. */
extern _Atomic int layer_poses;
cl_int pose_platforms(cl_uint, cl_platform_id *, cl_uint *);
cl_int pose_platform_info(cl_platform_id, cl_platform_info, size_t, void *, size_t *);
cl_int pose_device_info(cl_device_id, cl_device_info, size_t, void *, size_t *);

cl_int pose_kernel_info(cl_kernel, cl_device_id, cl_kernel_work_group_info, size_t, void *,
                        size_t *);
bool pose_refuses_launch(cl_kernel kernel, const size_t *group);

/* strict.c: the rules that no driver here enforces. */
void strict_created(const char *call, void *handle);
cl_int strict_open_gate(cl_event gate, cl_int status);
void strict_wait_list(cl_uint count, const cl_event *after);
void strict_release(enum kind kind);
void strict_map(cl_mem memory);
void strict_use(const char *call, cl_mem memory);
void strict_launch(cl_kernel kernel);
cl_int strict_write(cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void *, cl_uint,
                    const cl_event *, cl_event *);

/* shadow.c: help for Oclgrind. */
cl_int shadow_set_argument(cl_kernel, cl_uint, size_t, const void *);
cl_int shadow_launch(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
                     const size_t *, cl_uint, const cl_event *, cl_event *);

#endif
