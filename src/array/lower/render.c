#include "array/lower/writer.h"

extern const char lcl_prelude_cl[];

void lcl_render_snippet(lua_State *L, struct lcl_text *out, const struct lcl_snippet *snippet,
                        const char *name) {
    lcl_text_printf(L, out, "%s%s %s%s%s\n)%s;\n}\n%s", snippet->hiding->data, snippet->result,
                    name, snippet->function->data, snippet->expression->data,
                    snippet->gives_bool ? " != 0" : "", snippet->restoring->data);
}

static void emit_snippets(const struct lcl_writer *w) {
    const struct lcl_step *step = w->step;
    for (unsigned i = 0; i < step->count.instructions; i++)
        if (step->instructions[i].snippet)
            lcl_render_snippet(w->L, w->out, step->instructions[i].snippet,
                               lcl_format(w->L, "lcl_custom_%u", i));
    LCL_EACH_IN(result, step, results) {
        if (result->role == LCL_REDUCED && result->node->snippet)
            lcl_render_snippet(w->L, w->out, result->node->snippet,
                               lcl_format(w->L, "lcl_combine%td", result - step->results));
    }
}

/* Numbers, offsets and strides travel in one struct, which is one call to set. */
static void emit_parameters(const struct lcl_writer *w) {
    const struct lcl_step *step = w->step;
    EMIT(w,
         "typedef struct { ulong longs[%u]; uint words[%u]; offset_t offsets[%u]; } "
         "settings_t;\n#define PARAMS ",
         LCL_MAX(step->count.longs, 1), lcl_even_count(step->count.words),
         lcl_even_count(step->count.offsets));
    for (unsigned i = 0; i < step->count.buffers; i++) {
        bool read = step->buffers[i].role == LCL_READ_ONLY;
        EMIT(w, "global %s%s *%sp%u, ", read ? "const " : "", lcl_c_name(step->buffers[i].type),
             step->buffers[i].role == LCL_FRESH && step->fold_count ? "restrict " : "", i);
    }
    EMIT(w, "const settings_t s\n#define ARGS ");
    for (unsigned i = 0; i < step->count.buffers; i++) EMIT(w, "p%u, ", i);
    EMIT(w, "s\n");
    if (!step->fold_count) return;
    EMIT(w, "typedef struct {");
    LCL_EACH_IN(result, step, results) {
        if (result->role == LCL_REDUCED)
            EMIT(w, " %s r%td;", lcl_c_name(result->node->view.type), result - step->results);
    }
    EMIT(w, " } row_t;\n");
}

static void emit_instruction(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    const char *type = lcl_vector(w, instruction->type);
    EMIT(w, "    %s v%u = 0; { ", type, number);
    if (instruction->opcode == LCL_FETCH)
        lcl_emit_fetch(w, number);
    else if (instruction->opcode == LCL_NUMBER)
        EMIT(w, "v%u = (%s)(%s);", number, type,
             lcl_number_text(w->L, instruction, instruction->type));
    else if (instruction->opcode == LCL_FOLDED)
        EMIT(w, "v%u = (%s)(row->r%u);", number, type, instruction->item);
    else
        lcl_emit_computation(w, number);
    EMIT(w, " }\n");
}

static void emit_values(const struct lcl_writer *w, unsigned phase) {
    const struct lcl_step *step = w->step;
    bool live[LCL_MAX_INSTRUCTIONS] = {0};
    EMIT(w, "typedef struct {");
    LCL_EACH_IN(result, step, results) {
        if (result->phase != phase) continue;
        live[result->value] = true;
        EMIT(w, " %s r%td;", lcl_vector(w, step->instructions[result->value].type),
             result - step->results);
    }
    for (unsigned i = step->count.instructions; i-- > 0;)
        for (unsigned j = 0; live[i] && j < step->instructions[i].input_count; j++)
            live[step->links[step->instructions[i].first_link + j]] = true;
    EMIT(w, " } values_t%u;\nINLINE values_t%u values%u(PARAMS, index_t i, uint count%s) {\n",
         phase, phase, phase, step->fold_count ? ", const row_t *row" : "");
    lcl_emit_loads(w, live);
    for (unsigned i = 0; i < step->count.instructions; i++)
        if (live[i]) emit_instruction(w, i);
    EMIT(w, "    return (values_t%u){", phase);
    LCL_EACH_IN(result, step, results)
        if (result->phase == phase) EMIT(w, "v%u, ", result->value);
    EMIT(w, "};\n}\n");
}

/* In the row phase, `i` counts rows. */
static void emit_stores(const struct lcl_writer *w, unsigned phase) {
    EMIT(w, "INLINE void store%u(PARAMS, index_t i, uint count, values_t%u values) {\n", phase,
         phase);
    LCL_EACH_IN(result, w->step, results) {
        const char *value = lcl_format(w->L, "values.r%td", result - w->step->results);
        if (result->phase == phase && phase == LCL_ROW_PHASE)
            EMIT(w, "    p%u[i] = %s%s;\n", result->buffer, value, lcl_lane(w, 0));
        else if (result->phase == phase && result->access != LCL_NONE)
            lcl_emit_store(w, result->access, value);
    }
    EMIT(w, "}\n");
}

/* Copies element `i` of those that lie around each write's target: see add_border. */
static void emit_borders(const struct lcl_writer *w) {
    EMIT(w, "INLINE void copy_borders(PARAMS, index_t i) {\n");
    LCL_EACH_IN(result, w->step, results) {
        if (result->old == LCL_NONE) continue;
        EMIT(w, "    if (i < s.offsets[%u]) {\n    index_t j = i, at = 0;\n", result->border_at);
        for (unsigned axis = 0; axis + 1 < result->border_rank; axis++)
            EMIT(w, "    if (j >= s.offsets[%u]) {\n    ENTER_SLAB(%u);\n",
                 result->border_at + 1 + 5 * axis, result->border_at + 1 + 5 * axis);
        for (unsigned axis = result->border_rank; axis-- > 0;)
            EMIT(w, "    at += AROUND_BOX(%u);\n%s", result->border_at + 1 + 5 * axis,
                 axis ? "    } else\n" : "");
        EMIT(w, "    p%u[at] = p%u[at];\n    }\n", result->buffer, result->old);
    }
    EMIT(w, "}\n");
}

static void emit_input(const struct lcl_writer *w, unsigned k) {
    enum lcl_dtype type = w->step->instructions[w->step->results[k].value].type;
    EMIT(w, "typedef %s T%u;\ntypedef %s V%u;\n", lcl_c_name(type), k, lcl_vector(w, type), k);
    EMIT(w, "#define VALUE%u(i, count) (values%u(ARGS, i, count).r%u)\n", k, k, k);
}

void lcl_render(lua_State *L, struct lcl_text *out, const struct lcl_step *step,
                struct lcl_style style) {
    const struct lcl_writer w = {L, out, step, style};
    if (step) emit_snippets(&w);
    EMIT(&w, "#define W %u\n#define WIDE %d\n#define GPU %d\n%s", style.width, style.wide,
         style.gpu, lcl_prelude_cl);
    if (!step) return;
    emit_parameters(&w);
    unsigned phases = 0;
    LCL_EACH_IN(result, step, results) phases |= 1U << result->phase;
    for (unsigned phase = 0; phase <= LCL_ROW_PHASE; phase++) {
        if (!(phases >> phase & 1)) continue;
        emit_values(&w, phase);
        if (step->kind == LCL_ALGORITHM)
            emit_input(&w, phase);
        else
            emit_stores(&w, phase);
    }
    if (step->kind == LCL_MAP) emit_borders(&w);
    EMIT(&w, "#define IN_PLACE %d\n", step->in_place);
}
