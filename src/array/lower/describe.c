#include "array/lower/writer.h"

enum { LONGEST = 160, LETTERS = 26 };

static void describe(const struct lcl_writer *w, unsigned number, bool bare);

static void describe_inputs(const struct lcl_writer *w, const struct lcl_instruction *instruction,
                            const char *brackets) {
    for (unsigned i = 0; i < instruction->input_count; i++) {
        EMIT(w, "%.*s", i ? 2 : 1, i ? ", " : brackets);
        describe(w, w->step->links[instruction->first_link + i], true);
    }
    if (instruction->input_count) EMIT(w, "%c", brackets[1]);
}

static char letter_of(const struct lcl_step *step, unsigned buffer) {
    unsigned earlier = 0;
    if (buffer == LCL_NONE) return 'i';
    for (unsigned i = 0; i < buffer; i++) earlier += step->buffers[i].role == LCL_READ_ONLY;
    return (char)('A' + earlier % LETTERS);
}

static const char *fold_name(enum lcl_fold fold) {
    static const char *const names[] = {[LCL_SUM] = "sum",
                                        [LCL_PRODUCT] = "prod",
                                        [LCL_LEAST] = "min",
                                        [LCL_GREATEST] = "max",
                                        [LCL_PLACE_OF_LEAST] = "argmin",
                                        [LCL_PLACE_OF_GREATEST] = "argmax",
                                        [LCL_CUSTOM_FOLD] = "reduce"};
    return names[fold];
}

static void describe(const struct lcl_writer *w, unsigned number, bool bare) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    const struct lcl_operation *operation = instruction->operation;
    const uint16_t *inputs = &w->step->links[instruction->first_link];
    if (w->out->size > LONGEST) return;
    if (instruction->opcode == LCL_FETCH) {
        EMIT(w, "%c", letter_of(w->step, w->step->accesses[instruction->item].buffer));
        describe_inputs(w, instruction, "[]");
    } else if (instruction->opcode == LCL_NUMBER) {
        EMIT(w, "k");
    } else if (instruction->opcode == LCL_FOLDED) {
        EMIT(w, "%s", fold_name(w->step->results[instruction->item].node->fold));
    } else if (instruction->opcode == LCL_COUNTER) {
        EMIT(w, "j");
    } else if (instruction->opcode == LCL_TOTAL) {
        EMIT(w, "%s(", fold_name(instruction->node->fold));
        describe(w, inputs[0], true);
        EMIT(w, ")");
    } else if (instruction->snippet) {
        EMIT(w, "[%.*s]", LONGEST, instruction->snippet->expression->data);
        describe_inputs(w, instruction, "()");
    } else if (!operation || operation == &lcl_row_of_index) {
        describe(w, inputs[0], bare);
    } else if (!operation->symbol) {
        EMIT(w, "%s",
             operation == &lcl_conversion ? lcl_dtype_name(instruction->type) : operation->name);
        describe_inputs(w, instruction, "()");
    } else if (instruction->input_count == 1) {
        EMIT(w, "%s", operation->symbol);
        describe(w, inputs[0], false);
    } else {
        if (!bare) EMIT(w, "(");
        describe(w, inputs[0], false);
        EMIT(w, " %s ", operation->symbol);
        describe(w, inputs[1], false);
        if (!bare) EMIT(w, ")");
    }
}

const char *lcl_describe_step(lua_State *L, const struct lcl_step *step) {
    if (!step) return NULL;
    const struct lcl_writer w = {L, lcl_text_new(L), step, {0}};
    LCL_EACH_IN(result, step, results) {
        if (result->role == LCL_SAVED) continue;
        if (result > step->results) EMIT(&w, result->role == LCL_PASSED ? ", " : "; ");
        if (result->role != LCL_PASSED)
            EMIT(&w, "%s: ", result->role == LCL_REDUCED ? fold_name(result->node->fold) : "map");
        describe(&w, result->value, true);
    }
    return w.out->size > LONGEST ? lcl_format(L, "%.*s...", LONGEST, w.out->data) : w.out->data;
}
