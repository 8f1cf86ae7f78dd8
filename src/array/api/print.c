/* Arrays as text. */
#include "array/api/array.h"

#include <CL/cl_half.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ELIDED_ABOVE = 1000, EDGE = 3, LINE = 75, CELL = 48 };

struct printer {
    lua_State *L;
    struct lcl_queue *queue;
    bool elides;
    const char *bytes; /* the whole extent, from `begin`, if it is small */
    size_t begin;
    struct lcl_text *cells; /* the elements shown, CELL bytes each */
    size_t next_cell;
    int width;
    struct lcl_text *out;
};

static double rounded(double value, enum lcl_dtype type) {
    if (type == LCL_FLOAT16) return cl_half_to_float(cl_half_from_double(value, CL_HALF_RTE));
    return type == LCL_FLOAT32 ? (float)value : value;
}

/* The fewest digits that give the same number back, up to NumPy's eight. */
static void format_float(char *out, double value, enum lcl_dtype type) {
    enum { ROOM = CELL / 2 - 2 };
    int digits = 1;
    do (void)snprintf(out, ROOM, "%.*g", digits, value);
    while (digits++ < 8 && rounded(strtod(out, NULL), type) != value);
    if (isnan(value)) (void)snprintf(out, ROOM, "nan");
    if (fabs(value) < 1e8 && value == floor(value)) (void)snprintf(out, ROOM, "%.0f.", value);
}

/* Of the value on top. */
static void format_complex(lua_State *L, char *cell, enum lcl_dtype type) {
    double parts[2];
    lcl_pack_element(L, -1, LCL_COMPLEX128, parts, NULL);
    format_float(cell, parts[0], lcl_real_type(type));
    cell += strlen(cell);
    *cell++ = signbit(parts[1]) && !isnan(parts[1]) ? '-' : '+';
    format_float(cell, fabs(parts[1]), lcl_real_type(type));
    memcpy(cell + strlen(cell), "i", 2);
}

static void add_cell(struct printer *printer, const struct lcl_view *view) {
    lua_State *L = printer->L;
    char cell[CELL] = "";
    if (printer->bytes)
        lcl_push_element(L, view->type, printer->bytes + (lcl_view_start(view) - printer->begin));
    else
        lcl_push_element_at(L, printer->queue, view);
    if (view->type == LCL_BOOL)
        (void)snprintf(cell, CELL, "%s", lua_toboolean(L, -1) ? "true" : "false");
    else if (lcl_is_float(view->type))
        format_float(cell, lua_tonumber(L, -1), view->type);
    else if (lcl_is_complex(view->type))
        format_complex(L, cell, view->type);
    else
        (void)snprintf(cell, CELL, view->type == LCL_UINT64 ? "%llu" : "%lld",
                       lua_tointeger(L, -1));
    lua_pop(L, 1);
    printer->width = LCL_MAX(printer->width, (int)strlen(cell));
    lcl_text_add(L, printer->cells, cell, CELL);
}

static bool is_gap(const struct printer *printer, size_t position, size_t length) {
    return printer->elides && length > (size_t)2 * EDGE && position == EDGE;
}

static void gather_cells(struct printer *printer, const struct lcl_view *view) {
    if (view->shape.rank == 0) add_cell(printer, view);
    for (size_t i = 0; view->shape.rank && i < view->shape.length[0]; i++) {
        if (is_gap(printer, i, view->shape.length[0])) i = view->shape.length[0] - EDGE;
        struct lcl_view item = *view;
        lcl_view_pick(&item, 0, i);
        gather_cells(printer, &item);
    }
}

static void separate(struct printer *printer, unsigned axis, unsigned rank) {
    const char *line = memrchr(printer->out->data, '\n', printer->out->size);
    size_t column = line ? strlen(line) : 0;
    bool fits = axis + 1 == rank && column + (size_t)printer->width < LINE;
    for (unsigned i = 0; !fits && i < LCL_MAX(rank - axis - 1, 1); i++)
        lcl_text_add(printer->L, printer->out, "\n", 1);
    lcl_text_printf(printer->L, printer->out, "%*s", fits ? 1 : (int)axis + 1, "");
}

static void print_cells(struct printer *printer, const struct lcl_shape *shape, unsigned axis) {
    if (axis == shape->rank) {
        lcl_text_printf(printer->L, printer->out, "%*s", printer->width,
                        printer->cells->data + CELL * printer->next_cell++);
        return;
    }
    lcl_text_printf(printer->L, printer->out, "[");
    for (size_t i = 0; i < shape->length[axis]; i++) {
        if (i) separate(printer, axis, shape->rank);
        if (is_gap(printer, i, shape->length[axis])) {
            lcl_text_printf(printer->L, printer->out, "...");
            separate(printer, axis, shape->rank);
            i = shape->length[axis] - EDGE;
        }
        print_cells(printer, shape, axis + 1);
    }
    lcl_text_printf(printer->L, printer->out, "]");
}

static size_t most_shown(const struct lcl_shape *shape) {
    size_t count = 1;
    for (unsigned i = 0; i < shape->rank; i++) count *= LCL_MIN(shape->length[i], (size_t)2 * EDGE);
    return count;
}

const char *lcl_array_describe(lua_State *L, void *self) {
    struct lcl_array *array = self;
    const char *title = lcl_format(L, "%s %s", lcl_dtype_name(array->view.type),
                                   lcl_show_shape(L, &array->view.shape));
    if (array->base->memory && !array->base->memory->block)
        return lcl_format(L, "%s (released)", title);
    size_t size = lcl_size_of(&array->view.shape), end;
    if (size == 0) return lcl_format(L, "%s\n[]", title);
    struct printer printer = {L, lcl_array_queue(L, array), size > ELIDED_ABOVE,
                              .cells = lcl_text_new(L), .out = lcl_text_new(L)};
    struct lcl_view view = lcl_array_read(L, array, printer.queue);
    lcl_view_extent(&view, &printer.begin, &end);
    /* Reading one element by itself takes as long as reading hundreds together. */
    if (end - printer.begin <= LCL_MAX(LCL_MIB, most_shown(&view.shape) * LCL_KIB))
        printer.bytes = lcl_download(L, &(struct lcl_route){.queue = printer.queue}, view.block,
                                     printer.begin, end - printer.begin);
    gather_cells(&printer, &view);
    lcl_text_printf(L, printer.out, "%s\n", title);
    print_cells(&printer, &view.shape, 0);
    return printer.out->data;
}
