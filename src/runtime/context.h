/* Contexts. Each keeps one default queue for each of its devices. */
#ifndef LCL_RUNTIME_CONTEXT_H
#define LCL_RUNTIME_CONTEXT_H

#include "runtime/device.h"

struct lcl_context {
    struct lcl_object object;
    cl_context handle;
    struct lcl_list devices;
    struct lcl_queue **queues; /* members, made on first use */
    struct lcl_list attachments;
    struct lcl_link addressed; /* shared virtual memory whose address the program has seen */
    size_t max_allocation, base_alignment; /* the strictest among the devices */
    unsigned quirks;                       /* of any of the devices */
    /* Where the last command went (only ever compared), and how many commands must still get an
     * event of their own because more than one queue has been in use. */
    const void *last_queue;
    unsigned events_owed;
};

extern const struct lcl_class lcl_context_class;
extern const struct lcl_function lcl_context_functions[];

/* `properties` are pairs ending in 0, without the platform; it may be NULL. */
struct lcl_context *lcl_context_new(lua_State *L, struct lcl_device *const *devices, size_t count,
                                    const cl_context_properties *properties);

struct lcl_context *lcl_default_context(lua_State *L, struct lcl_device *device);

/* The device's place in the context, or -1. */
int lcl_context_find(const struct lcl_context *context, const struct lcl_device *device);
size_t lcl_context_check(lua_State *L, const struct lcl_context *context,
                         const struct lcl_device *device);

static inline struct lcl_device *lcl_first_device(const struct lcl_context *context) {
    return context->devices.items[0];
}

/* The default queue for one of its devices; for NULL, that of the first, which is context.queue. */
struct lcl_queue *lcl_context_queue(lua_State *L, struct lcl_context *context,
                                    const struct lcl_device *device);

/* The context's one object of this class, zeroed when first asked for. It is how the folders above
 * keep data with a context, and must hold no reference to the context. */
void *lcl_context_attachment(lua_State *L, struct lcl_context *context,
                             const struct lcl_class *class);

/* Raises unless `owner`, the context of the object called `what`, is `context`. */
void lcl_check_context(lua_State *L, const struct lcl_context *owner,
                       const struct lcl_context *context, const char *what);

#endif
