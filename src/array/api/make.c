/* Making arrays: from data, from a rule, or around a buffer. */
#include "array/api/array.h"

#include "array/graph/bounds.h"
#include "base/arguments.h"
#include "base/call.h"
#include "base/collector.h"
#include "base/scratch.h"
#include "memory/host.h"
#include "runtime/scope.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The first item at each depth gives the shape; the rest are checked against it as they are read.
 */
static struct lcl_shape nested_shape(lua_State *L, int index) {
    struct lcl_shape shape = {0};
    luaL_checkstack(L, LCL_MAX_RANK + LUA_MINSTACK, NULL);
    for (lua_pushvalue(L, index); lua_istable(L, -1) && !lcl_is_complex_value(L, -1);
         lua_geti(L, -1, 1)) {
        if (shape.rank == LCL_MAX_RANK)
            lcl_error(L, "data: the tables nest deeper than the limit of %d, or contain themselves",
                      LCL_MAX_RANK);
        shape.length[shape.rank++] = lcl_check_list(L, -1, "data", LCL_MAX_SIZE);
    }
    lua_pop(L, (int)shape.rank + 1);
    lcl_check_shape_size(L, &shape);
    return shape;
}

/* Packs the table on top, and returns the end of what it wrote. */
static char *pack_nested(lua_State *L, const struct lcl_view *view, unsigned axis, char *out,
                         const struct lcl_path *path) {
    if (view->shape.rank == 0) {
        lcl_pack_element(L, -1, view->type, out, path);
        return out;
    }
    size_t count = view->shape.length[axis];
    bool innermost = axis + 1 == view->shape.rank;
    lua_Integer length = lua_istable(L, -1) ? lcl_check_row(L, -1, count, path) : -1;
    if (length != (lua_Integer)count)
        lcl_error(L, "%s: the data has shape %s, so expected a table of %zu items, got %s",
                  lcl_show_path(L, path), lcl_show_shape(L, &view->shape), count,
                  length < 0 ? lcl_show(L, -1) : lcl_format(L, "one of %lld", length));
    if (innermost) {
        lcl_pack_elements(L, lua_gettop(L), view->type, out, count, path);
        return out + count * lcl_dtype_size(view->type);
    }
    for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
        const struct lcl_path item = {path, NULL, i};
        lua_geti(L, -1, (lua_Integer)i);
        out = pack_nested(L, view, axis + 1, out, &item);
    }
    return out;
}

struct lcl_view lcl_upload_data(lua_State *L, int index, struct lcl_queue *queue,
                                enum lcl_dtype type, struct lcl_bounds *bounds) {
    *bounds = (struct lcl_bounds){0};
    struct lcl_place data = {0};
    if (!lua_istable(L, index))
        data = lcl_check_data(L, index, lcl_stored_type(type), queue->context);
    struct lcl_shape shape =
        data.block ? lcl_line(data.size / lcl_dtype_size(type)) : nested_shape(L, index);
    struct lcl_view view = lcl_packed_view(NULL, type, &shape);
    size_t bytes = lcl_view_bytes(&view);
    lcl_pace_collector(L, bytes);
    /* A table may claim any length, so what is too large is refused before it is read. */
    if (data.block || bytes > queue->context->max_allocation)
        view.block = lcl_pooled_block(L, queue, bytes);
    if (!data.block) {
        data.block = lcl_staging_block(L, queue->context, bytes);
        lua_pushvalue(L, index);
        pack_nested(L, &view, 0, data.block->storage.pointer, &(struct lcl_path){.name = "data"});
        lua_pop(L, 1);
        *bounds = lcl_bounds_of_elements(type, data.block->storage.pointer, lcl_size_of(&shape));
        const void *contents = data.block->storage.pointer;
        view.block = lcl_pooled_block_with(L, queue, bytes, &contents);
        if (!contents) return view;
    }
    lcl_transfer(L, &(struct lcl_route){.queue = queue}, (struct lcl_place){.block = view.block},
                 data, lcl_byte_region(bytes));
    lcl_data_queued(L, index, &data);
    return view;
}

struct lcl_context *lcl_maker_context(lua_State *L, int index) {
    return lcl_option_context(L, LCL_OPTIONS(L, index, "context"));
}

static int new_array(lua_State *L) {
    if (lcl_is_option_table(L, 3)) lcl_shift_options(L, 3);
    bool has_shape = !lua_isnoneornil(L, 3);
    struct lcl_context *context = lcl_maker_context(L, 4);
    enum lcl_dtype type = lcl_check_dtype(L, 1, context);
    struct lcl_bounds bounds;
    struct lcl_view view = lcl_upload_data(L, 2, lcl_queue_for(L, context), type, &bounds);
    struct lcl_shape shape = has_shape ? lcl_check_new_shape(L, 3, &view.shape) : view.shape;
    view = lcl_packed_view(view.block, type, &shape);
    return lcl_push_bounded(L, &view, bounds);
}

/* It takes no memory yet, but should fail now if it never could. */
static int push_made(lua_State *L, struct lcl_context *context, struct lcl_node *node) {
    size_t bytes = lcl_view_bytes(&node->view);
    if (bytes > context->max_allocation)
        lcl_error(L,
                  "shape %s is too large: it takes %zu bytes, and device '%s' allocates at most "
                  "%zu at once",
                  lcl_show_shape(L, &node->view.shape), bytes, lcl_first_device(context)->name,
                  context->max_allocation);
    return lcl_push_node(L, context, node);
}

static int full(lua_State *L) {
    struct lcl_context *context = lcl_maker_context(L, 4);
    enum lcl_dtype type = lcl_check_dtype(L, 1, context);
    struct lcl_shape shape = lcl_check_shape(L, 2);
    return push_made(L, context,
                     lcl_expand(L, lcl_check_value(L, 3, "value", context, type), &shape));
}

static int full_of(lua_State *L, lua_Integer value) {
    lua_settop(L, 3);
    lua_pushinteger(L, value);
    lua_insert(L, 3);
    return full(L);
}

static int zeros(lua_State *L) {
    return full_of(L, 0);
}

static int ones(lua_State *L) {
    return full_of(L, 1);
}

/* first + step * i, worked in the constants' type. */
static struct lcl_node *progression(lua_State *L, struct lcl_context *context, size_t count,
                                    struct lcl_node *first, struct lcl_node *step) {
    struct lcl_shape shape = lcl_line(count);
    struct lcl_node *positions = lcl_convert(L, lcl_positions(L, &shape), step->view.type);
    return lcl_apply(L, context, LCL_ADD,
                     lcl_apply(L, context, LCL_MULTIPLY, positions, step, NULL), first, NULL);
}

static struct lcl_node *multiply_add(lua_State *L, struct lcl_context *context, struct lcl_node *k,
                                     double step, struct lcl_node *rest) {
    return lcl_apply(L, context, LCL_FMA, k, lcl_number(L, LCL_FLOAT32, step), rest);
}

/* The same for real numbers, as exactly as `type` needs. Floats are not worked in double: counting
 * from the value nearest to 0, within `steps` of the first, cancels no digits, and the step is the
 * sum of two floats. */
static struct lcl_node *real_progression(lua_State *L, struct lcl_context *context,
                                         enum lcl_dtype type, size_t count, double steps,
                                         double first, double step) {
    if (lcl_real_type(type) != LCL_FLOAT32 && lcl_widest_float(context) == LCL_FLOAT64)
        return progression(L, context, count, lcl_number(L, LCL_FLOAT64, first),
                           lcl_number(L, LCL_FLOAT64, step));
    if (count < 2) step = 0; /* it may be too large for a float */
    double origin = fmax(0, fmin(round(-first / step), steps));
    double rough = (float)fmax(-FLT_MAX, fmin(step, FLT_MAX));
    struct lcl_shape shape = lcl_line(count);
    struct lcl_node *k = lcl_convert(L,
                                     lcl_apply(L, context, LCL_SUBTRACT, lcl_positions(L, &shape),
                                               lcl_number(L, LCL_INT64, origin), NULL),
                                     LCL_FLOAT32);
    struct lcl_node *start = lcl_number(L, LCL_FLOAT32, first + origin * step);
    return multiply_add(L, context, k, rough, multiply_add(L, context, k, step - rough, start));
}

static lua_Number check_finite(lua_State *L, int index, const char *what) {
    lua_Number value = lcl_check_number(L, index, what);
    if (!isfinite(value)) lcl_expected(L, index, what, "a finite number");
    return value;
}

_Noreturn static void too_long(lua_State *L) {
    lcl_error(L, "the range is too large: the limit is %zu elements", LCL_MAX_SIZE);
}

static struct lcl_node *float_range(lua_State *L, struct lcl_context *context,
                                    enum lcl_dtype type) {
    lua_Number first = check_finite(L, 2, "first"), last = check_finite(L, 3, "last"),
               step = check_finite(L, 4, "step");
    /* The last value counts as reached if only rounding keeps it out, as in 0 to 0.3 by 0.1. */
    lua_Number steps = (last - first) / step,
               slack = 0x1p-51 * (fabs(first) + fabs(last)) / fabs(step);
    steps = floor(steps + LCL_MIN(slack, 0x1p-10));
    if (steps >= (lua_Number)LCL_MAX_SIZE) too_long(L);
    return real_progression(L, context, type, steps < 0 ? 0 : (size_t)steps + 1, steps, first,
                            step);
}

static struct lcl_node *integer_range(lua_State *L, struct lcl_context *context,
                                      enum lcl_dtype type) {
    lua_Integer first = lcl_check_integer(L, 2, "first", LUA_MININTEGER, LUA_MAXINTEGER);
    lua_Integer last = lcl_check_integer(L, 3, "last", LUA_MININTEGER, LUA_MAXINTEGER);
    lua_Integer step = lcl_check_integer(L, 4, "step", LUA_MININTEGER, LUA_MAXINTEGER);
    uint64_t distance =
        step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
    uint64_t steps = distance / (step > 0 ? (uint64_t)step : -(uint64_t)step);
    bool empty = step > 0 ? last < first : last > first;
    if (!empty && steps >= LCL_MAX_SIZE) too_long(L);
    if (type == LCL_UINT64 && (first < 0) != (last < 0) && !empty)
        lcl_refuse_negative(L, first < 0 ? 2 : 3, "range");
    if (!empty) {
        lcl_check_element(L, 2, type, &(struct lcl_path){.name = "first"});
        uint64_t reached = (uint64_t)first + steps * (uint64_t)step;
        lua_pushinteger(L, (lua_Integer)reached);
        lcl_check_element(L, -1, type, &(struct lcl_path){.name = "last"});
    }
    return progression(L, context, empty ? 0 : steps + 1,
                       lcl_constant(L, LCL_INT64, (uint64_t)first),
                       lcl_constant(L, LCL_INT64, (uint64_t)step));
}

static int range(lua_State *L) {
    if (lua_istable(L, 4)) lcl_shift_options(L, 4);
    struct lcl_context *context = lcl_maker_context(L, 5);
    enum lcl_dtype type = lcl_check_dtype(L, 1, context);
    lua_settop(L, 4);
    if (lua_isnil(L, 4)) {
        lua_pushinteger(L, 1);
        lua_replace(L, 4);
    }
    if (lcl_check_number(L, 4, "step") == 0) lcl_error(L, "step: it must not be 0");
    bool whole = !lcl_is_inexact(type) ||
                 (lua_isinteger(L, 2) && lua_isinteger(L, 3) && lua_isinteger(L, 4));
    return push_made(
        L, context,
        lcl_convert(L, whole ? integer_range(L, context, type) : float_range(L, context, type),
                    type));
}

static struct lcl_node *with_value(lua_State *L, struct lcl_context *context,
                                   struct lcl_node *values, size_t position, double value) {
    struct lcl_node *here = lcl_apply(L, context, LCL_EQUAL, lcl_positions(L, &values->view.shape),
                                      lcl_constant(L, LCL_INT64, position), NULL);
    return lcl_apply(L, context, LCL_WHERE, here, lcl_number(L, values->view.type, value), values);
}

/* Without fp64, only the host can tell which integer each value falls to. */
static struct lcl_node *floored(lua_State *L, struct lcl_context *context, enum lcl_dtype type,
                                size_t count, double first, double step, double last) {
    struct lcl_route route = {.queue = lcl_queue_for(L, context)};
    struct lcl_shape shape = lcl_line(count);
    struct lcl_view view = lcl_new_view(L, route.queue, type, &shape);
    char *bytes = lcl_scratch(L, count, lcl_dtype_size(type));
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_pushnumber(L, floor(i + 1 == count ? last : (double)i * step + first));
        lcl_pack(L, -1, lcl_lua_type(type), bytes + i * lcl_dtype_size(type),
                 &(struct lcl_path){.name = "value"});
    }
    lcl_upload(L, &route, view.block, 0, bytes, lcl_view_bytes(&view));
    return lcl_load(L, &view);
}

/* The last value is `last` itself, unless `divisions` goes one step beyond it. */
static struct lcl_node *spaced(lua_State *L, struct lcl_context *context, enum lcl_dtype type,
                               size_t count, size_t divisions, double first, double last) {
    double step = (last - first) / (double)divisions;
    if (!isfinite(step)) step = last / (double)divisions - first / (double)divisions;
    if (count <= divisions) last = first + step * (double)(LCL_MAX(count, 1) - 1);
    if (count < 2) last = first;
    if (!lcl_is_float(type) && lcl_widest_float(context) == LCL_FLOAT32)
        return floored(L, context, type, count, first, step, last);
    struct lcl_node *values =
        real_progression(L, context, type, count, (double)divisions, first, step);
    values = with_value(L, context, values, 0, first);
    if (count > divisions) values = with_value(L, context, values, divisions, last);
    if (!lcl_is_float(type)) {
        lcl_number(L, type, floor(first)), lcl_number(L, type, floor(last)); /* which must fit */
        values = lcl_apply(L, context, LCL_FLOOR, values, NULL, NULL);
    }
    return lcl_convert(L, values, type);
}

static void check_end(lua_State *L, int index, const char *what, enum lcl_dtype type,
                      double parts[2]) {
    if (!lcl_is_complex(type) || !lcl_is_complex_value(L, index)) {
        parts[0] = check_finite(L, index, what);
        return;
    }
    lcl_pack_element(L, index, LCL_COMPLEX128, parts, &(struct lcl_path){.name = what});
    if (!isfinite(parts[0]) || !isfinite(parts[1]))
        lcl_error(L, "%s: both of its parts must be finite", what);
}

static int linspace(lua_State *L) {
    int options = LCL_OPTIONS(L, 5, "context", "endpoint");
    struct lcl_context *context = lcl_option_context(L, options);
    enum lcl_dtype type = lcl_check_dtype(L, 1, context);
    double first[2] = {0}, last[2] = {0};
    check_end(L, 2, "first", type, first), check_end(L, 3, "last", type, last);
    size_t count = lcl_check_size(L, 4, "count"),
           divisions = count < 2 ? 1 : count - lcl_option_flag(L, options, "endpoint", true);
    struct lcl_node *parts[2] = {0};
    for (unsigned i = 0; i <= lcl_is_complex(type); i++)
        parts[i] = spaced(L, context, lcl_real_type(type), count, divisions, first[i], last[i]);
    return push_made(L, context, parts[1] ? lcl_pair(L, parts[0], parts[1]) : parts[0]);
}

static int wrap(lua_State *L) {
    struct lcl_span *buffer = lcl_check(L, 1, &lcl_buffer_class, "buffer");
    struct lcl_place place = lcl_span_place(L, buffer);
    const struct lcl_type *type = place.type;
    enum lcl_dtype dtype = 0;
    while (dtype < LCL_DTYPES && lcl_lua_type(dtype) != type) dtype++;
    if (dtype == LCL_DTYPES)
        lcl_error(L, "buffer: arrays cannot hold %s; use :view to see it as a scalar type",
                  type->name);
    if (buffer->root->access != CL_MEM_READ_WRITE)
        lcl_error(L, "buffer: its access is \"%s\", and an array's kernels need \"rw\"",
                  lcl_name_of(lcl_access_names, buffer->root->access));
    if (place.offset % type->size)
        lcl_error(
            L,
            "buffer: it starts at byte offset %zu, which is not a multiple of %zu, the size of %s",
            place.offset, type->size, type->name);
    lcl_require_dtype(L, dtype, place.block->context);
    struct lcl_shape shape = lcl_line(lcl_span_length(buffer));
    if (!lua_isnoneornil(L, 2)) shape = lcl_check_new_shape(L, 2, &shape);
    struct lcl_view view = lcl_packed_view(place.block, dtype, &shape);
    view.layout.offset = (ptrdiff_t)(place.offset / type->size);
    return lcl_push_wrapped(L, buffer->root, &view);
}

const struct lcl_function lcl_make_functions[] = {
    {"new", new_array, 4}, {"zeros", zeros, 3},       {"ones", ones, 3}, {"full", full, 4},
    {"range", range, 5},   {"linspace", linspace, 5}, {"wrap", wrap, 2}, {0},
};
