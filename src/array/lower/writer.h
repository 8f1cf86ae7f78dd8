/* What the files that write code share. */
#ifndef LCL_ARRAY_LOWER_WRITER_H
#define LCL_ARRAY_LOWER_WRITER_H

#include "array/lower/lower.h"

struct lcl_writer {
    lua_State *L;
    struct lcl_text *out;
    const struct lcl_step *step;
    struct lcl_style style;
};

#define EMIT(w, ...) lcl_text_printf((w)->L, (w)->out, __VA_ARGS__)

static inline const char *lcl_vector_name(lua_State *L, enum lcl_dtype type, unsigned width) {
    return width > 1 ? lcl_format(L, "%s%u", lcl_c_name(type), width) : lcl_c_name(type);
}

/* The type of a value. For those of complex ones, see pairs.cl. */
static inline const char *lcl_vector(const struct lcl_writer *w, enum lcl_dtype type) {
    return lcl_is_complex(type) ? lcl_format(w->L, "%ss", lcl_dtype_name(type))
                                : lcl_vector_name(w->L, type, w->style.width);
}

/* What follows the name of a value, to give a part of it. */
static inline const char *lcl_part_name(enum lcl_dtype type, unsigned part) {
    return !lcl_is_complex(type) ? "" : part ? ".y" : ".x";
}

#define LCL_EACH_PART(part, type) for (unsigned(part) = 0; (part) <= lcl_is_complex(type); (part)++)

/* A value whose lanes are all one element. */
static inline const char *lcl_spread(const struct lcl_writer *w, enum lcl_dtype type,
                                     const char *element) {
    return lcl_format(w->L, lcl_is_complex(type) ? "spread_%s(%s)" : "(%s)(%s)",
                      lcl_vector(w, type), element);
}

static inline const char *lcl_lane(const struct lcl_writer *w, unsigned lane) {
    return w->style.width > 1 ? lcl_format(w->L, ".s%x", lane) : "";
}

/* That of offset_t. */
static inline enum lcl_dtype lcl_offset_type(const struct lcl_writer *w) {
    return w->style.wide ? LCL_INT64 : LCL_INT32;
}

/* A number among the settings. */
static inline const char *lcl_number_text(lua_State *L, const struct lcl_instruction *number,
                                          enum lcl_dtype type) {
    if (type == LCL_COMPLEX128)
        return lcl_format(L, "as_double2((ulong2)(s.longs[%u], s.longs[%u]))", number->item,
                          number->item + 1);
    return lcl_format(L, "as_%s((%s)s.%s[%u])", lcl_c_name(type),
                      lcl_c_name(lcl_find_dtype('u', lcl_dtype_size(type))),
                      lcl_dtype_size(type) == sizeof(cl_long) ? "longs" : "words", number->item);
}

static inline const uint16_t *lcl_inputs_of(const struct lcl_writer *w, unsigned number) {
    return &w->step->links[w->step->instructions[number].first_link];
}

/* In phases.c: the values and stores of each phase. */
void lcl_emit_phases(const struct lcl_writer *w);

static inline const struct lcl_domain *lcl_domain_of(const struct lcl_writer *w,
                                                     const struct lcl_step_access *access) {
    return &w->step->domains[w->step->indices[access->index].domain];
}

/* In address.c. The first starts a function that has `at`. The second declares c0, c1, ... for the
 * flat index `from`, unless the place has them. The third is what is at that index, or with `lane`,
 * further along its row. */
void lcl_emit_place(const struct lcl_writer *w);
void lcl_emit_coordinates(const struct lcl_writer *w, const struct lcl_step_access *access,
                          const char *from);
const char *lcl_element(const struct lcl_writer *w, const struct lcl_step_access *access,
                        const char *flat, bool lane);

/* In access.c. The first declares mk for each access k that an instruction marked in `live` reads:
 * its elements, or if it is not direct, its positions without the terms. A kernel that goes by rows
 * leaves that to the second. */
void lcl_emit_loads(const struct lcl_writer *w, const bool *live);
void lcl_emit_fetch(const struct lcl_writer *w, unsigned number);
void lcl_emit_store(const struct lcl_writer *w, unsigned access, const char *value);

/* By rows, these go with the stores: among the loads, they would keep equal ones from merging. */
void lcl_emit_prefetches(const struct lcl_writer *w, const bool *live);

/* In compute.c: statements that set vk. */
void lcl_emit_computation(const struct lcl_writer *w, unsigned number);

/* There too: what the step's complex values need of pairs.cl and complex.cl. */
void lcl_emit_complex_support(const struct lcl_writer *w);

#endif
