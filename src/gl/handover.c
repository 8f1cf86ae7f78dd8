/* gl.acquire and gl.release. Both check the same things and wait at the same points whether memory
 * is shared or copied, so that a program that works one way works the other. */
#include "gl/loan.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "gl/context.h"
#include "memory/image.h"
#include "memory/span.h"
#include "runtime/scope.h"

#include <CL/cl_gl.h>

/* The blocks on their way. Commands may use them meanwhile; when the call ends, in either way, each
 * is left usable only if it is acquired. */
struct handover {
    struct lcl_object object;
    struct lcl_list blocks;
    const struct lcl_gl *gl;
    struct lcl_route route;
    bool acquiring;
};

static void settle(void *self) {
    struct handover *handover = self;
    for (size_t i = 0; i < handover->blocks.count; i++) {
        struct lcl_block *block = handover->blocks.items[i];
        const struct lcl_loan *loan = lcl_loan_of(block);
        block->refusal = loan->acquired ? NULL : loan->refusal;
    }
    lcl_list_clear(&handover->blocks);
}

static const char *show_source(lua_State *L, const struct lcl_gl_object *source) {
    if (!source->format) return lcl_format(L, "%zu bytes", source->size);
    return lcl_format(L, "%dx%d %s", source->width, source->height, source->format->name);
}

static void check_unchanged(lua_State *L, const struct lcl_gl *gl,
                            const struct lcl_gl_object *source) {
    struct lcl_gl_object now = *source;
    source->kind->measure(L, gl, &now);
    if (now.size != source->size || now.width != source->width || now.format != source->format)
        lcl_error(L, "OpenGL %s %u has changed from %s to %s; call gl.%s for it again",
                  source->kind->name, source->id, show_source(L, source), show_source(L, &now),
                  source->kind->name);
}

static struct lcl_block *check_lent_block(lua_State *L, const struct lcl_object *item,
                                          size_t position) {
    struct lcl_block *block = NULL;
    if (item->class == &lcl_buffer_class)
        block = lcl_span_place(L, (struct lcl_span *)item).block;
    else if (item->class == &lcl_image_class)
        block = ((const struct lcl_image *)item)->block;
    if (!block || !block->loan)
        lcl_error(L, "list, item %zu: this %s did not come from gl.buffer or gl.texture", position,
                  item->class->binding->name);
    return block;
}

static void add_block(lua_State *L, struct handover *handover, struct lcl_block *block) {
    const struct lcl_loan *loan = lcl_loan_of(block);
    const char *what = lcl_format(L, "OpenGL %s %u", loan->source.kind->name, loan->source.id);
    if (handover->blocks.count)
        lcl_check_context(L, block->context,
                          ((struct lcl_block *)handover->blocks.items[0])->context, what);
    if (loan->acquired == handover->acquiring)
        lcl_error(L, "%s is %s", what, loan->acquired ? "already acquired" : "not acquired");
    check_unchanged(L, handover->gl, &loan->source);
    lcl_list_add(L, &handover->blocks, block);
    block->refusal = NULL;
    lcl_check_unmapped(L, block, 0, block->size);
}

static struct handover *begin(lua_State *L, struct lcl_context *context, int options,
                              bool acquiring) {
    static const struct lcl_class handover_class = {sizeof(struct handover), settle, NULL};
    struct handover *handover = lcl_new(L, &handover_class, 0);
    handover->acquiring = acquiring;
    handover->route = lcl_route(L, context, options);
    handover->route.wants_event = true;
    /* OpenGL cannot wait for an event, and may use the objects as soon as they are released. */
    handover->route.waits = !acquiring;
    handover->gl = lcl_gl_current(L);
    return handover;
}

static struct handover *check_handover(lua_State *L, bool acquiring) {
    size_t count;
    struct lcl_object **items = lcl_check_objects(L, 1, NULL, "list", &count);
    int options = LCL_OPTIONS(L, 2, LCL_ROUTE_KEYS);
    struct lcl_context *context =
        count ? check_lent_block(L, items[0], 1)->context : lcl_option_context(L, options);
    struct handover *handover = begin(L, context, options, acquiring);
    uint64_t visit = ++lcl_state(L)->serial;
    for (size_t i = 0; i < count; i++) {
        struct lcl_block *block = check_lent_block(L, items[i], i + 1);
        if (lcl_loan_of(block)->visit != visit) add_block(L, handover, block);
        lcl_loan_of(block)->visit = visit;
    }
    return handover;
}

/* Gives NULL if nothing is shared. */
static struct lcl_event *share(lua_State *L, const struct handover *handover) {
    cl_mem *handles = lcl_scratch(L, handover->blocks.count, sizeof(cl_mem));
    cl_uint count = 0;
    struct lcl_command command;
    lcl_command_begin(&command, &handover->route, handover->acquiring ? "acquire" : "release");
    for (size_t i = 0; i < handover->blocks.count; i++) {
        struct lcl_block *block = handover->blocks.items[i];
        if (!lcl_loan_of(block)->shared) continue;
        lcl_use(L, &command, block, 0, block->size,
                handover->acquiring ? LCL_WRITE : LCL_READ_WRITE);
        handles[count++] = block->storage.handle;
    }
    if (count == 0) return NULL;
    if (handover->acquiring) {
        handover->gl->Finish();
        LCL_SUBMIT(L, &command, clEnqueueAcquireGLObjects, count, handles);
    } else {
        LCL_SUBMIT(L, &command, clEnqueueReleaseGLObjects, count, handles);
    }
    return command.result;
}

static void copy_with_host(lua_State *L, const struct handover *handover,
                           const struct lcl_gl_object *source, void *bytes) {
    const struct lcl_gl *gl = handover->gl;
    /* Allocating may have run a finalizer, and a texture that has grown would overrun `bytes`. */
    check_unchanged(L, gl, source);
    lcl_gl_take_error(gl);
    if (handover->acquiring)
        source->kind->read(gl, source, bytes);
    else
        source->kind->write(gl, source, bytes);
    unsigned error = lcl_gl_take_error(gl);
    if (error)
        lcl_error(L, "copying OpenGL %s %u failed with the OpenGL error 0x%04X%s",
                  source->kind->name, source->id, error, source->format ? "" : "; is it mapped?");
}

static void copy_block(lua_State *L, const struct handover *handover, struct lcl_block *block) {
    const struct lcl_loan *loan = lcl_loan_of(block);
    struct lcl_route step = lcl_route_step(&handover->route);
    struct lcl_place device = {.block = block};
    struct lcl_place host = {.block = lcl_host_block(L, block->context, block->size)};
    if (handover->acquiring) {
        copy_with_host(L, handover, &loan->source, host.block->storage.pointer);
        lcl_transfer(L, &step, device, host, loan->region);
        lcl_block_abandon(host.block);
        return;
    }
    /* Whoever needs these contents later cannot have them from the block any more. */
    lcl_preserve(L, step.queue, block, 0, block->size, true);
    step.waits = true;
    lcl_transfer(L, &step, host, device, loan->region);
    copy_with_host(L, handover, &loan->source, host.block->storage.pointer);
}

static struct lcl_event *move_blocks(lua_State *L, const struct handover *handover) {
    enum { GL_ALL_BARRIER_BITS = -1 };
    /* Without this, what shaders have written need not be seen by other commands. */
    if (handover->acquiring && handover->gl->MemoryBarrier)
        handover->gl->MemoryBarrier((unsigned)GL_ALL_BARRIER_BITS);
    struct lcl_event *event = share(L, handover);
    struct lcl_route last = handover->route;
    for (size_t i = 0; i < handover->blocks.count; i++) {
        struct lcl_block *block = handover->blocks.items[i];
        if (block->size == 0 || lcl_loan_of(block)->shared) continue;
        copy_block(L, handover, block);
        event = NULL;
        last.after_count = 0; /* so that the marker follows the copies, on any queue */
    }
    if (!event) event = lcl_marker(L, &last, false);
    for (size_t i = 0; i < handover->blocks.count; i++)
        lcl_loan_of(handover->blocks.items[i])->acquired = handover->acquiring;
    return event;
}

static int hand_over(lua_State *L, bool acquiring) {
    return lcl_push(L, move_blocks(L, check_handover(L, acquiring)));
}

int lcl_gl_hand_back(lua_State *L) {
    struct lcl_block *block = lua_touserdata(L, 1);
    struct handover *handover = begin(L, block->context, 0, false);
    /* In another OpenGL context, the id is another object's. */
    if (handover->gl->properties[1] != lcl_loan_of(block)->source.context) return 0;
    add_block(L, handover, block);
    move_blocks(L, handover);
    return 0;
}

static int acquire(lua_State *L) {
    return hand_over(L, true);
}

static int release(lua_State *L) {
    return hand_over(L, false);
}

const struct lcl_function lcl_gl_handover_functions[] = {
    {"acquire", acquire, 2}, {"release", release, 2}, {0}};
