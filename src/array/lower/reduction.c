/* Puts a reducing kernel together: fold.cl for each reduction, and pass.cl for each phase. */
#include "array/lower/writer.h"

extern const char lcl_reduce_cl[], lcl_fold_cl[], lcl_pass_cl[], lcl_reduce_kernel_cl[];

static const char *fold_code(enum lcl_fold fold, enum lcl_dtype type) {
    if (fold == LCL_SUM) return "((a) + (b))";
    if (fold == LCL_PRODUCT && lcl_is_complex(type))
        return "((T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x))";
    if (fold == LCL_PRODUCT) return "((a) * (b))";
    if (!lcl_is_float(type)) return fold == LCL_LEAST ? "min(a, b)" : "max(a, b)";
    return fold == LCL_LEAST ? "(b != b ? b : b < a ? b : a)" : "(b != b ? b : b > a ? b : a)";
}

static void emit_fold(const struct lcl_writer *w, unsigned number) {
    const struct lcl_result *result = &w->step->results[number];
    enum lcl_fold fold = result->node->fold;
    enum lcl_dtype type = w->step->instructions[result->value].type;
    EMIT(w, "#define GIVEN %s\n", lcl_c_name(type));
    if (fold == LCL_SUM || fold == LCL_PRODUCT) type = lcl_wrapping_type(type);
    EMIT(w, "#define K %u\n#define T %s\n#define PLACE %s\n#define RESULT %s\n", number,
         lcl_c_name(type), lcl_c_name(lcl_signed_twin(type)), lcl_c_name(result->node->view.type));
    EMIT(w, "#define IDENTITY %s\n",
         lcl_number_text(w->L, &w->step->instructions[result->identity], type));
    EMIT(w, "#define VALUES ((global T *)p%u)\n", result->buffer);
    EMIT(w, "#define ORDER %s\n", fold == LCL_LEAST || fold == LCL_PLACE_OF_LEAST ? "<=" : ">=");
    if (result->places != LCL_NONE) EMIT(w, "#define PLACES p%u\n", result->places);
    if (result->known_places != LCL_NONE)
        EMIT(w, "#define KNOWN_PLACES p%u\n", result->known_places);
    if (fold != LCL_CUSTOM_FOLD) EMIT(w, "#define FOLD(a, b) %s\n", fold_code(fold, type));
    EMIT(w, "%s", lcl_fold_cl);
}

static void emit_list(const struct lcl_writer *w, const char *name, unsigned phases) {
    EMIT(w, "#define %s(X)", name);
    for (unsigned i = 0; i < w->step->count.results; i++)
        if (w->step->results[i].role == LCL_REDUCED && (phases >> w->step->results[i].phase & 1))
            EMIT(w, " X(%u)", i);
    EMIT(w, "\n");
}

void lcl_render_reduction(lua_State *L, struct lcl_text *out, const struct lcl_step *step) {
    const struct lcl_writer w = {L, out, step, {0}};
    bool has_rows = false;
    for (unsigned i = 0; i < step->count.results; i++)
        has_rows |= step->results[i].phase == LCL_ROW_PHASE;
    EMIT(&w, "#define PHASES %u\n#define ROW_RESULTS %d\n#define ROW_PHASE %d\n%s",
         step->phase_count, has_rows, LCL_ROW_PHASE, lcl_reduce_cl);
    for (unsigned i = 0; i < step->count.results; i++)
        if (step->results[i].role == LCL_REDUCED) emit_fold(&w, i);
    emit_list(&w, "ALL_FOLDS", UINT_MAX);
    EMIT(&w, "typedef struct { ALL_FOLDS(SHARED_MEMBER) } shared_t;\n");
    for (unsigned phase = 0; phase < step->phase_count; phase++) {
        emit_list(&w, "FOLDS", 1U << phase);
        EMIT(&w, "#define PHASE %u\n%s", phase, lcl_pass_cl);
    }
    EMIT(&w, "#define ALL_PHASES(X)");
    for (unsigned phase = 0; phase < step->phase_count; phase++) EMIT(&w, " X(%u)", phase);
    EMIT(&w, "\n%s", lcl_reduce_kernel_cl);
}
