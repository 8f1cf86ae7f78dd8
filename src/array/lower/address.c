/* Where an access finds its element: from coordinates, or from a flat index. */
#include "array/lower/writer.h"

void lcl_emit_coordinates(const struct lcl_writer *w, const struct lcl_step_access *access,
                          const char *from) {
    const struct lcl_domain *domain = lcl_domain_of(w, access);
    if (w->step->form.by_rows || !lcl_needs_coordinates(access)) return;
    EMIT(w, "    index_t c%u = %s;\n", domain->rank - 1, from);
    for (unsigned axis = domain->rank - 1; axis > 0; axis--) {
        unsigned at = domain->lengths_at + 3 * (axis - 1);
        EMIT(w, "    index_t c%u = DIVIDE(c%u, %u);\n", axis - 1, axis, at);
        EMIT(w, "    c%u -= c%u * s.offsets[%u];\n", axis, axis - 1, at);
    }
}

void lcl_emit_place(const struct lcl_writer *w) {
    EMIT(w, "    const index_t i = at.i;\n    const uint count = %s;\n",
         w->step->form.by_rows ? "W" : "at.count");
}

/* A tap is written from its leader's settings, so that the compiler sees which loads are one. What
 * it knows is added last, and becomes part of the load. */
static const char *position_in_row(const struct lcl_writer *w, const struct lcl_step_access *access,
                                   bool lane) {
    const struct lcl_step_access *leader = &w->step->accesses[access->leader];
    const struct lcl_index *index = &w->step->indices[access->index];
    const char *further = lane ? " + (int)lane" : "";
    struct lcl_text *text = lcl_text_new(w->L), *known = lcl_text_new(w->L);
    unsigned at = leader->strides_at, rank = lcl_domain_of(w, access)->rank;
    lcl_text_printf(w->L, text, "(address_t)s.offsets[%u]", leader->offset_at);
    for (unsigned axis = 0; lcl_needs_coordinates(access) && axis + 1 < rank; axis++) {
        unsigned back = rank - 1 - axis;
        if (access->stride[axis])
            lcl_text_printf(w->L, text, " + (at.c[%u] + (%d%s)) * s.offsets[%u]", axis,
                            back < LCL_MAX_SHIFT_RANK ? access->shift[back] : 0,
                            back == 1 ? " + at.down" : "", at++);
    }
    for (unsigned i = 0; lcl_is_direct(access) && i < index->term_count; i++) {
        const struct lcl_index_term *term = &index->terms[i];
        const char *stride = w->step->form.fixed
                                 ? lcl_format(w->L, "(%td)", term->stride)
                                 : lcl_format(w->L, "s.offsets[%u]", leader->offset_at + 1 + i);
        bool is_known =
            w->step->form.fixed && w->step->instructions[term->value].opcode == LCL_COUNTER;
        lcl_text_printf(w->L, is_known ? known : text, " + (offset_t)v%zu%s * %s", term->value,
                        lcl_lane(w, 0), stride);
    }
    if (access->pattern == LCL_STRIDED)
        lcl_text_printf(w->L, text, " + (at.c[RANK - 1] + (%d%s)) * s.offsets[%u]",
                        access->shift[0], further, at);
    if (access->pattern == LCL_FLAT || access->pattern == LCL_ROWS) {
        lcl_text_printf(w->L, text, access->pattern == LCL_FLAT ? " + at.i" : " + at.c[RANK - 1]");
        lcl_text_printf(w->L, known, " + %d%s", access->shift[0], further);
    }
    return lcl_format(w->L, "(long)(%s) + (0%s)", text->data, known->data);
}

static const char *flat_position(const struct lcl_writer *w, const struct lcl_step_access *access,
                                 const char *flat, bool lane) {
    struct lcl_text *text = lcl_text_new(w->L);
    const char *further = lane ? " + lane" : "";
    unsigned at = access->strides_at, rank = lcl_domain_of(w, access)->rank;
    lcl_text_printf(w->L, text, "s.offsets[%u]", access->offset_at);
    if (access->pattern == LCL_FLAT)
        lcl_text_printf(w->L, text, " + (offset_t)(%s%s)", flat, further);
    for (unsigned axis = 0; lcl_needs_coordinates(access) && axis < rank; axis++) {
        bool last = axis + 1 == rank;
        if (!access->stride[axis]) continue;
        lcl_text_printf(w->L, text, " + (offset_t)(c%u%s)", axis, last ? further : "");
        if (!last || access->pattern != LCL_ROWS)
            lcl_text_printf(w->L, text, " * s.offsets[%u]", at++);
    }
    return text->data;
}

const char *lcl_element(const struct lcl_writer *w, const struct lcl_step_access *access,
                        const char *flat, bool lane) {
    const char *position = w->step->form.by_rows ? position_in_row(w, access, lane)
                                                 : flat_position(w, access, flat, lane);
    return lcl_is_direct(access) ? lcl_format(w->L, "p%u[%s]", access->buffer, position)
                                 : lcl_format(w->L, "(offset_t)(%s)", position);
}
