/* OpenCL C from a plan. Each input becomes a function from a flat index to a vector of elements:
 * whole vectors within a row are loaded at once, and any other is put together lane by lane. */
#include "array/plan.h"

#include <string.h>

extern const char lcl_prelude_cl[];

struct generator {
    lua_State *L;
    struct lcl_text *out;
    const struct lcl_plan *plan;
    const struct lcl_plan_input *input;
    struct lcl_style style;
    const char *suffix; /* of vector types */
};

#define EMIT(g, ...) lcl_text_printf((g)->L, (g)->out, __VA_ARGS__)

static const char *vector(const struct generator *g, enum lcl_scalar type) {
    return lcl_format(g->L, "%s%s", lcl_c_name(type), g->suffix);
}

/* Declares c0, c1, ... for the flat index `from`. */
static void emit_coordinates(const struct generator *g, const char *from) {
    if (!g->input->indexed) return;
    EMIT(g, "    index_t c%u = %s;\n", g->input->rank - 1, from);
    for (unsigned axis = g->input->rank - 1; axis > 0; axis--) {
        unsigned at = g->input->index + 3 * (axis - 1);
        EMIT(g, "    index_t c%u = DIVIDE(c%u, s.index[%u], s.index[%u], s.index[%u]);\n", axis - 1,
             axis, at, at + 1, at + 2);
        EMIT(g, "    c%u -= c%u * s.index[%u];\n", axis, axis - 1, at);
    }
}

/* The offset of the element at flat index `flat`, whose coordinates are declared, or with `lane`,
 * of one further along its row. */
static const char *offset_of(const struct generator *g, const struct lcl_plan_access *access,
                             const char *flat, bool lane) {
    struct lcl_text *text = lcl_text_new(g->L);
    const char *further = lane ? " + lane" : "";
    unsigned at = access->index;
    lcl_text_printf(g->L, text, "s.index[%u]", at);
    if (access->pattern == LCL_FLAT)
        lcl_text_printf(g->L, text, " + (offset_t)(%s%s)", flat, further);
    for (unsigned axis = 0; access->pattern > LCL_SINGLE && axis < g->input->rank; axis++) {
        bool last = axis + 1 == g->input->rank;
        if (!access->stride[axis]) continue;
        lcl_text_printf(g->L, text, " + (offset_t)(c%u%s)", axis, last ? further : "");
        if (++at, !last || access->pattern != LCL_ROWS)
            lcl_text_printf(g->L, text, " * s.index[%u]", at);
    }
    return text->data;
}

static const char *element(const struct generator *g, const struct lcl_plan_access *access,
                           const char *flat, bool lane) {
    const char *offset = offset_of(g, access, flat, lane);
    return access->block ? lcl_format(g->L, "p%u[%s]", access->pointer, offset)
                         : lcl_format(g->L, "(long)(%s)", offset);
}

static bool runs(const struct lcl_plan_access *access) {
    return access->block && (access->pattern == LCL_FLAT || access->pattern == LCL_ROWS);
}

/* The condition under which the vector at `i` is whole, and if `indexed`, within one row. */
static const char *whole(const struct generator *g, bool indexed) {
    const struct lcl_plan_input *input = g->input;
    if (g->style.width == 1) return "true";
    if (!indexed || input->rank == 1) return "count == W";
    return lcl_format(g->L, "count == W && (%sc%u + W <= (index_t)s.index[%u])",
                      input->row % g->style.width ? "" : "i % W == 0 || ", input->rank - 1,
                      input->index + 3 * (input->rank - 2));
}

static void emit_whole_load(const struct generator *g, unsigned number) {
    const struct lcl_plan_access *access = &g->plan->accesses[number];
    const char *type = vector(g, access->type), *first = element(g, access, "i", false);
    if (g->style.width == 1 || access->pattern == LCL_SINGLE || access->pattern == LCL_REPEATED)
        EMIT(g, "    a%u.all = (%s)(%s);\n", number, type, first);
    else if (!runs(access))
        EMIT(g, "    EACH_LANE(lane) a%u.at[lane] = %s;\n", number, element(g, access, "i", true));
    else if (g->style.gpu && access->alignment >= g->style.width)
        EMIT(g, "    a%u.all = i %% W ? LOAD(&%s) : *(global const %s *)&%s;\n", number, first,
             type, first);
    else
        EMIT(g, "    a%u.all = LOAD(&%s);\n", number, first);
    if (!g->style.gpu && g->style.width > 1 && runs(access))
        EMIT(g, "    FETCH_AHEAD(&%s);\n", first);
}

static void emit_lanes(const struct generator *g, enum lcl_scalar type, unsigned number) {
    EMIT(g, "    union { %s all; %s at[W]; } a%u;\n", vector(g, type), lcl_c_name(type), number);
}

/* Loads the accesses that need coordinates, or those that do not and so may cross rows. Each branch
 * has unions of its own, so that indexing lanes in one keeps no other in memory. */
static void emit_loads(const struct generator *g, bool indexed) {
    const struct lcl_plan_access *accesses = g->plan->accesses;
    unsigned chosen[LCL_MAX_ACCESSES], count = 0;
    for (unsigned i = LCL_MAX(g->input->first_access, g->plan->has_output);
         i < g->input->end_access; i++)
        if ((accesses[i].pattern > LCL_SINGLE) == indexed) chosen[count++] = i;
    if (count == 0) return;
    const unsigned *end = chosen + count;
    for (const unsigned *i = chosen; i < end; i++)
        EMIT(g, "    %s m%u;\n", vector(g, accesses[*i].type), *i);
    if (indexed) emit_coordinates(g, "i");
    EMIT(g, "    if (%s) {\n", whole(g, indexed));
    for (const unsigned *i = chosen; i < end; i++) {
        emit_lanes(g, accesses[*i].type, *i);
        emit_whole_load(g, *i);
        EMIT(g, "    m%u = a%u.all;\n", *i, *i);
    }
    EMIT(g, "    } else {\n");
    for (const unsigned *i = chosen; i < end; i++) emit_lanes(g, accesses[*i].type, *i);
    EMIT(g, "    EACH_LANE(lane) {\n    index_t j = i + min(lane, count - 1);\n");
    if (indexed) emit_coordinates(g, "j");
    for (const unsigned *i = chosen; i < end; i++)
        EMIT(g, "    a%u.at[lane] = %s;\n", *i, element(g, &accesses[*i], "j", false));
    EMIT(g, "    }\n");
    for (const unsigned *i = chosen; i < end; i++) EMIT(g, "    m%u = a%u.all;\n", *i, *i);
    EMIT(g, "    }\n");
}

static void emit_operation(const struct generator *g, unsigned number) {
    const struct lcl_step *step = &g->plan->steps[number];
    const uint16_t *inputs = &g->plan->links[step->item];
    enum lcl_scalar type = g->plan->steps[inputs[step->input_count - 1]].type;
    for (const char *code = lcl_operation_code(step->operation, type, step->type, g->style.quirks);
         *code;) {
        size_t plain = strcspn(code, "$");
        lcl_text_add(g->L, g->out, code, plain);
        code += plain;
        if (!*code) break;
        switch (code[1]) {
        case 'r': EMIT(g, "v%u", number); break;
        case 'T': EMIT(g, "%s", vector(g, type)); break;
        case 'I': EMIT(g, "%s", vector(g, lcl_signed_twin(type))); break;
        case 'U': EMIT(g, "%s", vector(g, lcl_signed_twin(type) + 1)); break;
        case 'R': EMIT(g, "%s", vector(g, step->type)); break;
        case 'N': EMIT(g, "%zu", 8 * lcl_dtype_size(type)); break;
        case 'W': EMIT(g, "%s", g->suffix); break;
        default: EMIT(g, "v%u", inputs[code[1] - 'a']);
        }
        code += 2;
    }
}

static void emit_custom(const struct generator *g, unsigned number) {
    const struct lcl_step *step = &g->plan->steps[number];
    const uint16_t *inputs = &g->plan->links[step->item];
    EMIT(g, "v%u = (%s)(", number, vector(g, step->type));
    for (unsigned lane = 0; lane < g->style.width; lane++) {
        const char *part = g->style.width > 1 ? lcl_format(g->L, ".s%x", lane) : "";
        EMIT(g, "%slcl_custom_%u(", lane ? ", " : "", number);
        for (unsigned i = 0; i < step->input_count; i++)
            EMIT(g, "%sv%u%s", i ? ", " : "", inputs[i], part);
        EMIT(g, ")");
    }
    EMIT(g, ");");
}

static void emit_step(const struct generator *g, unsigned number) {
    const struct lcl_step *step = &g->plan->steps[number];
    const char *type = vector(g, step->type);
    EMIT(g, "    %s v%u; { ", type, number);
    if (step->kind == LCL_OPERATION)
        emit_operation(g, number);
    else if (step->kind == LCL_CUSTOM)
        emit_custom(g, number);
    else if (step->kind == LCL_CONSTANT)
        EMIT(g, "v%u = (%s)(as_%s((%s)s.number[%u]));", number, type, lcl_c_name(step->type),
             lcl_c_name(lcl_signed_twin(step->type) + 1), step->item);
    else if (step->type == LCL_BOOL) /* a user's kernel may have stored any byte */
        EMIT(g, "v%u = min(m%u, (%s)1);", number, step->item, type);
    else
        EMIT(g, "v%u = m%u;", number, step->item);
    EMIT(g, " }\n");
}

static void emit_value(const struct generator *g, unsigned number) {
    const struct lcl_plan_input *input = g->input;
    enum lcl_scalar type = g->plan->steps[input->end_step - 1].type;
    EMIT(g, "typedef %s T%u;\ntypedef %s V%u;\n", lcl_c_name(type), number, vector(g, type),
         number);
    EMIT(g, "#define VALUE%u(i, count) value%u(ARGS, i, count)\n", number, number);
    EMIT(g, "INLINE V%u value%u(PARAMS, index_t i, uint count) {\n", number, number);
    emit_loads(g, false);
    emit_loads(g, true);
    for (unsigned i = input->first_step; i < input->end_step; i++) emit_step(g, i);
    EMIT(g, "    return v%u;\n}\n", input->end_step - 1);
}

static void emit_store(const struct generator *g) {
    const struct lcl_plan_access *access = &g->plan->accesses[0];
    const char *first = element(g, access, "i", false);
    EMIT(g, "#define STORE(i, count, value) store(ARGS, i, count, value)\n");
    EMIT(g, "INLINE void store(PARAMS, index_t i, uint count, V0 value) {\n");
    emit_coordinates(g, "i");
    if (runs(access) && g->style.width > 1) {
        EMIT(g, "    if (%s) {\n", whole(g, access->pattern != LCL_FLAT));
        if (access->alignment >= g->style.width && g->style.streams)
            EMIT(g, "    if (i %% W == 0) STREAM(value, (global V0 *)&%s); else\n", first);
        else if (access->alignment >= g->style.width && g->style.gpu)
            EMIT(g, "    if (i %% W == 0) *(global V0 *)&%s = value; else\n", first);
        EMIT(g, "    SAVE(value, &%s);\n    return;\n    }\n", first);
    }
    emit_lanes(g, access->type, 0);
    EMIT(g, "    a0.all = value;\n    EACH_LANE(lane) if (lane < count) {\n    index_t j = i + "
            "lane;\n");
    emit_coordinates(g, "j");
    EMIT(g, "    %s = a0.at[lane];\n    }\n}\n", element(g, access, "j", false));
}

/* Numbers, offsets and strides travel in one struct, which is one call to set. */
static void emit_parameters(const struct generator *g) {
    const struct lcl_plan *plan = g->plan;
    EMIT(g, "typedef struct { ulong number[%u]; offset_t index[%u]; } settings_t;\n#define PARAMS ",
         lcl_settings_constants(plan), lcl_settings_indices(plan));
    for (unsigned i = 0; i < plan->pointer_count; i++)
        EMIT(g, "global %s%s *p%u, ", plan->has_output && i == 0 ? "" : "const ",
             lcl_c_name(plan->accesses[plan->pointers[i]].type), i);
    EMIT(g, "const settings_t s\n#define ARGS ");
    for (unsigned i = 0; i < plan->pointer_count; i++) EMIT(g, "p%u, ", i);
    EMIT(g, "s\n");
}

void lcl_generate_snippets(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan) {
    for (unsigned i = 0; i < plan->step_count; i++)
        if (plan->steps[i].snippet)
            lcl_snippet_define(L, out, plan->steps[i].snippet, lcl_format(L, "lcl_custom_%u", i));
}

void lcl_generate(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan,
                  struct lcl_style style) {
    struct generator g = {
        L, out, plan, plan->inputs, style, style.width > 1 ? lcl_format(L, "%u", style.width) : ""};
    EMIT(&g, "#define W %u\n#define WIDE %d\n#define GPU %d\n%s", style.width, plan->wide,
         style.gpu, lcl_prelude_cl);
    if (plan->input_count) emit_parameters(&g);
    for (unsigned i = 0; i < plan->input_count; i++, g.input++) {
        emit_value(&g, i);
        if (i == 0 && plan->has_output) emit_store(&g);
    }
}
