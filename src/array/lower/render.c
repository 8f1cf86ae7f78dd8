#include "array/lower/writer.h"

extern const char lcl_prelude_cl[], lcl_place_cl[];

void lcl_render_snippet(lua_State *L, struct lcl_text *out, const struct lcl_snippet *snippet,
                        const char *name) {
    lcl_text_printf(L, out, "%s%s %s%s%s\n)%s;\n}\n%s", snippet->hiding->data, snippet->result,
                    name, snippet->function->data, snippet->expression->data, snippet->ending,
                    snippet->restoring->data);
}

static uint64_t preamble_key(const struct lcl_instruction *instruction) {
    return instruction->snippet->preamble ? instruction->snippet->preamble->key : 0;
}

/* The snippets from `first` on that share its preamble. */
static void emit_kindred(const struct lcl_writer *w, unsigned first, bool *done) {
    const struct lcl_instruction *instructions = w->step->instructions;
    const struct lcl_preamble *preamble = instructions[first].snippet->preamble;
    if (preamble)
        EMIT(w, "#define LCL_OWN(name) own%u_##name\n%s%s", first, preamble->opening->data,
             preamble->text->data);
    for (unsigned i = first; i < w->step->count.instructions; i++) {
        if (!instructions[i].snippet ||
            preamble_key(&instructions[i]) != preamble_key(&instructions[first]))
            continue;
        lcl_render_snippet(w->L, w->out, instructions[i].snippet,
                           lcl_format(w->L, "lcl_custom_%u", i));
        done[i] = true;
    }
    if (preamble) EMIT(w, "%s#undef LCL_OWN\n", preamble->closing->data);
}

static void emit_snippets(const struct lcl_writer *w) {
    const struct lcl_step *step = w->step;
    bool done[LCL_MAX_INSTRUCTIONS] = {0};
    for (unsigned i = 0; i < step->count.instructions; i++)
        if (step->instructions[i].snippet && !done[i]) emit_kindred(w, i, done);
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
             step->fold_count && (read ? !step->in_place : step->buffers[i].role == LCL_FRESH)
                 ? "restrict "
                 : "",
             i);
    }
    EMIT(w, "const settings_t s\n#define ARGS ");
    for (unsigned i = 0; i < step->count.buffers; i++) EMIT(w, "p%u, ", i);
    EMIT(w, "s\n");
    if (!step->fold_count) return;
    EMIT(w, "typedef struct {");
    LCL_EACH_IN(result, step, results) {
        if (result->role == LCL_REDUCED)
            EMIT(w, " %s r%td;", lcl_vector(w, result->node->view.type), result - step->results);
    }
    EMIT(w, " } row_t;\n");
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

static void emit_places(const struct lcl_writer *w) {
    const struct lcl_form *form = &w->step->form;
    const struct lcl_domain *domain = w->step->domains;
    EMIT(w, "#define BY_ROWS %d\n#define EVEN %d\n#define IN_PLACE %d\n", form->by_rows, form->even,
         w->step->in_place);
    EMIT(w, "#define ROWS %u\n#define HELD %u\n#define STEPPING %u\n", form->rows, form->held,
         form->stepping);
    EMIT(w, "#define RANK %u\n#define LENGTHS_AT %u\n%s",
         form->by_rows && domain->indexed ? domain->rank : 1, domain->lengths_at, lcl_place_cl);
}

void lcl_render(lua_State *L, struct lcl_text *out, const struct lcl_step *step,
                struct lcl_style style) {
    const struct lcl_writer w = {L, out, step, style};
    if (step) emit_snippets(&w);
    EMIT(&w, "#define W %u\n#define WIDE %d\n#define GPU %d\n%s", style.width, style.wide,
         style.gpu, lcl_prelude_cl);
    if (!step) return;
    lcl_emit_complex_support(&w);
    emit_parameters(&w);
    emit_places(&w);
    lcl_emit_phases(&w);
    if (step->kind == LCL_MAP) emit_borders(&w);
}
