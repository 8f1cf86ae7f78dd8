/* Operations, from the code in their rows.
 *
 * A driver's math functions may round differently at each vector width. So that an element has one
 * value, they are always called at the same width, whatever the kernel's is. */
#include "array/lower/writer.h"

#include <string.h>

extern const char lcl_pairs_cl[], lcl_complex_cl[];

enum { CPU_MATH_WIDTH = 16, MOST_OPERANDS = 3 };

/* Each has a name for its real part, and perhaps one for its imaginary part. */
struct names {
    unsigned width;
    const char *result[2], *operands[MOST_OPERANDS][2];
};

static void expand(const struct lcl_writer *w, const struct lcl_operation *operation,
                   enum lcl_dtype type, enum lcl_dtype result, const struct names *names) {
    lua_State *L = w->L;
    const char *code = lcl_operation_code(operation, type, result, w->style.quirks);
    type = lcl_real_type(type);
    EMIT(w, "{ ");
    for (bool part; *code; code += 2 + part) {
        size_t plain = strcspn(code, "$");
        lcl_text_add(L, w->out, code, plain);
        code += plain;
        if (!*code) break;
        part = code[2] == '\'';
        switch (code[1]) {
        case 'r': EMIT(w, "%s", names->result[part]); break;
        case 'T': EMIT(w, "%s", lcl_vector_name(L, type, names->width)); break;
        case 'I': EMIT(w, "%s", lcl_vector_name(L, lcl_signed_twin(type), names->width)); break;
        case 'U': EMIT(w, "%s", lcl_vector_name(L, lcl_unsigned_twin(type), names->width)); break;
        case 'R': EMIT(w, "%s", lcl_vector_name(L, lcl_real_type(result), names->width)); break;
        case 'N': EMIT(w, "%zu", 8 * lcl_dtype_size(type)); break;
        case 'L': EMIT(w, "%u", names->width); break;
        case 'W': EMIT(w, "%.0u", names->width > 1 ? names->width : 0); break;
        case 'F': EMIT(w, "_of_%s", lcl_c_name(type)); break;
        default: EMIT(w, "%s", names->operands[code[1] - 'a'][part]);
        }
    }
    EMIT(w, " }");
}

static unsigned math_width(const struct lcl_writer *w) {
    return w->style.gpu ? 1 : CPU_MATH_WIDTH;
}

static enum lcl_dtype working_type(const struct lcl_writer *w,
                                   const struct lcl_instruction *instruction) {
    return w->step
        ->instructions[w->step->links[instruction->first_link + instruction->input_count - 1]]
        .type;
}

static bool calls_complex_math(const struct lcl_writer *w,
                               const struct lcl_instruction *instruction) {
    return instruction->operation && lcl_is_complex(working_type(w, instruction)) &&
           instruction->operation->for_complex && strstr(instruction->operation->for_complex, "$F");
}

/* complex.cl takes its angles through the rows of the real functions, for the sake of their
 * detours. */
static void emit_complex_math(const struct lcl_writer *w, enum lcl_dtype real) {
    unsigned width = math_width(w);
    const char *type = lcl_vector_name(w->L, real, width);
    for (const struct lcl_operation *row = &lcl_operations[LCL_SIN];
         row <= &lcl_operations[LCL_TAN]; row++) {
        EMIT(w, "INLINE %s real_%s_of_%s(%s angle) { %s result; ", type, row->name,
             lcl_c_name(real), type, type);
        expand(w, row, real, real, &(struct names){width, {"result"}, {{"angle"}}});
        EMIT(w, " return result; }\n");
    }
    EMIT(w,
         "#define F(name) name##_of_%s\n#define SINGLE %d\n#define T %s\n#define I %s\n#define "
         "SOME ANY%.0u\n%s",
         lcl_c_name(real), real == LCL_FLOAT32, type,
         lcl_vector_name(w->L, lcl_signed_twin(real), width), width > 1 ? width : 0,
         lcl_complex_cl);
}

void lcl_emit_complex_support(const struct lcl_writer *w) {
    for (enum lcl_dtype type = LCL_COMPLEX64; type <= LCL_COMPLEX128; type++) {
        bool is_used = false, has_math = false;
        LCL_EACH_IN(instruction, w->step, instructions) {
            is_used |= instruction->type == type;
            has_math |= calls_complex_math(w, instruction) && working_type(w, instruction) == type;
        }
        if (is_used)
            EMIT(w, "#define PART %s\n#define PAIRS %s\n%s", lcl_c_name(lcl_real_type(type)),
                 lcl_vector(w, type), lcl_pairs_cl);
        if (has_math) emit_complex_math(w, lcl_real_type(type));
    }
}

static const char *value_name(const struct lcl_writer *w, unsigned number, unsigned part,
                              const char *lane) {
    return lcl_format(w->L, "v%u%s%s", number,
                      lcl_part_name(w->step->instructions[number].type, part), lane);
}

/* Names the instruction's own values, or one lane of them. */
static struct names own_names(const struct lcl_writer *w, unsigned number, const char *lane) {
    struct names names = {.width = *lane ? 1 : w->style.width};
    unsigned count = LCL_MIN(w->step->instructions[number].input_count, MOST_OPERANDS);
    for (unsigned part = 0; part < 2; part++) {
        names.result[part] = value_name(w, number, part, lane);
        for (unsigned i = 0; i < count; i++)
            names.operands[i][part] = value_name(w, lcl_inputs_of(w, number)[i], part, lane);
    }
    return names;
}

static void emit_widened(const struct lcl_writer *w, unsigned number, unsigned width) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    enum lcl_dtype type = working_type(w, instruction);
    const char *widened = lcl_vector_name(w->L, lcl_real_type(type), width);
    struct names own = own_names(w, number, ""), names = {width, .result = {"y0", "y1"}};
    for (unsigned i = 0; i < LCL_MIN(instruction->input_count, MOST_OPERANDS); i++) {
        LCL_EACH_PART(part, type) {
            names.operands[i][part] = lcl_format(w->L, "x%u%u", i, part);
            EMIT(w, "%s %s = (%s)(", widened, names.operands[i][part], widened);
            for (unsigned lane = 0; lane < width; lane += own.width)
                EMIT(w, "%s%s", lane ? ", " : "", own.operands[i][part]);
            EMIT(w, "); ");
        }
    }
    EMIT(w, "%s y0, y1; ", widened);
    expand(w, instruction->operation, type, instruction->type, &names);
    LCL_EACH_PART(part, instruction->type)
        EMIT(w, " %s = y%u.s%.*s;", own.result[part], part, (int)own.width, "01234567");
}

static void emit_operation(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    const struct lcl_operation *operation = instruction->operation;
    enum lcl_dtype type = working_type(w, instruction);
    bool is_math =
        type != LCL_FLOAT16 && (operation->rule == LCL_REAL || operation->rule == LCL_QUOTIENT ||
                                calls_complex_math(w, instruction));
    unsigned own = w->style.width, width = is_math ? math_width(w) : own;
    bool once = instruction->uniform && own > 1 && (width == 1 || !lcl_is_inexact(type));
    if (width > own) emit_widened(w, number, width);
    for (unsigned lane = 0; width <= own && lane < (once ? 1 : own); lane += width) {
        struct names names = own_names(w, number, once || width < own ? lcl_lane(w, lane) : "");
        expand(w, operation, type, instruction->type, &names);
    }
    LCL_EACH_PART(part, instruction->type) {
        if (once)
            EMIT(w, " %s = %s;", value_name(w, number, part, ""),
                 lcl_spread(w, lcl_real_type(instruction->type),
                            value_name(w, number, part, ".s0")));
    }
}

static void emit_snippet_call(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    for (unsigned lane = 0; lane < w->style.width; lane++) {
        EMIT(w, "const %s y%u = lcl_custom_%u(", lcl_c_name(instruction->type), lane, number);
        for (unsigned i = 0; i < instruction->input_count; i++) {
            unsigned input = lcl_inputs_of(w, number)[i];
            enum lcl_dtype type = w->step->instructions[input].type;
            EMIT(w, "%s(%s)(", i ? ", " : "", lcl_c_name(type));
            LCL_EACH_PART(part, type)
                EMIT(w, "%s%s", part ? ", " : "", value_name(w, input, part, lcl_lane(w, lane)));
            EMIT(w, ")");
        }
        EMIT(w, "); ");
    }
    LCL_EACH_PART(part, instruction->type) {
        EMIT(w, "%s = (%s)(", value_name(w, number, part, ""),
             lcl_vector(w, lcl_real_type(instruction->type)));
        for (unsigned lane = 0; lane < w->style.width; lane++)
            EMIT(w, "%sy%u%s", lane ? ", " : "", lane, lcl_part_name(instruction->type, part));
        EMIT(w, "); ");
    }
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
    expand(w, total->operation, total->type, total->type,
           &(struct names){w->style.width, {sum}, {{later}, {sum}}});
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
