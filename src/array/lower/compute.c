/* Operations, from the code in their rows.
 *
 * A driver's math functions may round differently at each vector width. So that an element has one
 * value, they are always called at the same width, whatever the kernel's is. */
#include "array/lower/writer.h"

#include <string.h>

enum { CPU_MATH_WIDTH = 16, MOST_OPERANDS = 3 };

struct names {
    unsigned width;
    const char *result, *operands[MOST_OPERANDS];
};

static void expand(const struct lcl_writer *w, const struct lcl_instruction *instruction,
                   enum lcl_dtype type, const struct names *names) {
    lua_State *L = w->L;
    EMIT(w, "{ ");
    for (const char *code =
             lcl_operation_code(instruction->operation, type, instruction->type, w->style.quirks);
         *code; code += 2) {
        size_t plain = strcspn(code, "$");
        lcl_text_add(L, w->out, code, plain);
        code += plain;
        if (!*code) break;
        switch (code[1]) {
        case 'r': EMIT(w, "%s", names->result); break;
        case 'T': EMIT(w, "%s", lcl_vector_name(L, type, names->width)); break;
        case 'I': EMIT(w, "%s", lcl_vector_name(L, lcl_signed_twin(type), names->width)); break;
        case 'U': EMIT(w, "%s", lcl_vector_name(L, lcl_unsigned_twin(type), names->width)); break;
        case 'R': EMIT(w, "%s", lcl_vector_name(L, instruction->type, names->width)); break;
        case 'N': EMIT(w, "%zu", 8 * lcl_dtype_size(type)); break;
        case 'L': EMIT(w, "%u", names->width); break;
        case 'W': EMIT(w, "%.0u", names->width > 1 ? names->width : 0); break;
        default: EMIT(w, "%s", names->operands[code[1] - 'a']);
        }
    }
    EMIT(w, " }");
}

static void emit_operation(const struct lcl_writer *w, unsigned number) {
    lua_State *L = w->L;
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    const uint16_t *inputs = &w->step->links[instruction->first_link];
    unsigned count = LCL_MIN(instruction->input_count, MOST_OPERANDS), own = w->style.width;
    enum lcl_dtype type = w->step->instructions[inputs[count - 1]].type;
    enum lcl_type_rule rule = instruction->operation->rule;
    struct names names = {.width = rule != LCL_REAL && rule != LCL_QUOTIENT ? own
                                   : w->style.gpu                           ? 1
                                                                            : CPU_MATH_WIDTH};
    if (instruction->uniform && own > 1 && (names.width == 1 || !lcl_is_float(type))) {
        names = (struct names){1, .result = lcl_format(L, "v%u.s0", number)};
        for (unsigned i = 0; i < count; i++) names.operands[i] = lcl_format(L, "v%u.s0", inputs[i]);
        expand(w, instruction, type, &names);
        EMIT(w, " v%u = (%s)(v%u.s0);", number, lcl_vector(w, instruction->type), number);
        return;
    }
    if (names.width <= own) {
        for (unsigned lane = 0; lane < own; lane += names.width) {
            const char *part = names.width < own ? lcl_lane(w, lane) : "";
            names.result = lcl_format(L, "v%u%s", number, part);
            for (unsigned i = 0; i < count; i++)
                names.operands[i] = lcl_format(L, "v%u%s", inputs[i], part);
            expand(w, instruction, type, &names);
        }
        return;
    }
    const char *widened = lcl_vector_name(L, type, names.width);
    for (unsigned i = 0; i < count; i++) {
        names.operands[i] = lcl_format(L, "x%u", i);
        EMIT(w, "%s x%u = (%s)(v%u", widened, i, widened, inputs[i]);
        for (unsigned lane = own; lane < names.width; lane += own) EMIT(w, ", v%u", inputs[i]);
        EMIT(w, "); ");
    }
    EMIT(w, "%s %s; ", widened, names.result = "y");
    expand(w, instruction, type, &names);
    EMIT(w, " v%u = y.s%.*s;", number, (int)own, "01234567");
}

static void emit_snippet_call(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    EMIT(w, "v%u = (%s)(", number, lcl_vector(w, instruction->type));
    for (unsigned lane = 0; lane < w->style.width; lane++) {
        EMIT(w, "%slcl_custom_%u(", lane ? ", " : "", number);
        for (unsigned i = 0; i < instruction->input_count; i++)
            EMIT(w, "%sv%u%s", i ? ", " : "", w->step->links[instruction->first_link + i],
                 lcl_lane(w, lane));
        EMIT(w, ")");
    }
    EMIT(w, ");");
}

/* The settings are a stride and a divisor for each axis from the last, but no divisor for the
 * first; and then an offset. */
static void emit_unravelling(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    unsigned at = instruction->item;
    EMIT(w,
         "union { %s all; long at[W]; } u = {v%u}; EACH_LANE(lane) { index_t c = u.at[lane], q; "
         "offset_t sum = 0; ",
         lcl_vector(w, LCL_INT64), w->step->links[instruction->first_link]);
    for (unsigned axis = 1; axis < instruction->rank; axis++, at += 4)
        EMIT(w,
             "q = DIVIDE(c, %u); sum += (offset_t)(c - q * s.offsets[%u]) * s.offsets[%u]; c = q; ",
             at + 1, at + 1, at);
    EMIT(w, "u.at[lane] = sum + (offset_t)c * s.offsets[%u] + s.offsets[%u]; } v%u = u.all;", at,
         at + 1, number);
}

static void emit_folding(const struct lcl_writer *w, const struct lcl_instruction *total,
                         const char *sum, const char *later) {
    expand(w, total, total->type, &(struct names){w->style.width, sum, {later, sum}});
}

/* The sums in tk stand for the lanes of a reducing kernel's team, and meet in the same order. */
static void emit_total(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *total = &w->step->instructions[number];
    const uint16_t *inputs = lcl_inputs_of(w, number);
    unsigned width = total->item, team = 1U << total->rank, length = 1;
    EMIT(w, "{ int k = 0;");
    for (unsigned i = 2; i < total->input_count; i++) {
        EMIT(w, " k = k * %u + k%u;", w->step->instructions[inputs[i]].item, inputs[i]);
        length *= w->step->instructions[inputs[i]].item;
    }
    EMIT(w, " if (k >= %u) k += %u;", length - length % width, width - length % width);
    const char *sum = lcl_format(w->L, "t%u[j]", number), *value = lcl_format(w->L, "v%u", *inputs);
    EMIT(w, " const int j = k %% %u * %u + k / %u %% %u; if (k < %u) %s = %s; else ", width, team,
         width, team, width * team, sum, value);
    emit_folding(w, total, sum, value);
    for (unsigned i = 1; i < total->input_count; i++) EMIT(w, " }");
    for (unsigned apart = width * team / 2; apart > 0; apart /= 2) {
        EMIT(w, "\n    UNROLLED for (int j = 0; j < %u; j++) ", apart);
        emit_folding(w, total, sum, lcl_format(w->L, "t%u[j + %u]", number, apart));
    }
    EMIT(w, "\n    v%u = v%u; ", number, inputs[1]);
    emit_folding(w, total, lcl_format(w->L, "v%u", number), lcl_format(w->L, "t%u[0]", number));
}

void lcl_emit_computation(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    if (instruction->opcode == LCL_UNRAVEL)
        emit_unravelling(w, number);
    else if (instruction->opcode == LCL_TOTAL)
        emit_total(w, number);
    else if (instruction->snippet)
        emit_snippet_call(w, number);
    else
        emit_operation(w, number);
}
