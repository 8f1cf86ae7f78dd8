/* The code of each phase: its instructions in order, and its stores. */
#include "array/lower/writer.h"

enum { CPU_CARRIED_BYTES = 16, GPU_CARRIED_BYTES = 8 }; /* for each element */

struct liveness {
    bool live[LCL_ROW_PHASE + 1][LCL_MAX_INSTRUCTIONS];
    /* 1 more than the phase that first computes it, and whether later ones take it from there. */
    uint8_t source[LCL_MAX_INSTRUCTIONS];
    bool carried[LCL_MAX_INSTRUCTIONS];
    size_t carried_bytes;
};

/* A CPU reads a row again from its cache as fast as it would read what was carried. */
static bool is_worth_carrying(const struct lcl_writer *w, const struct liveness *all,
                              unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    size_t bytes = all->carried_bytes + lcl_dtype_size(instruction->type);
    if (!w->step->form.held || instruction->uniform) return false;
    if (w->style.gpu) return bytes <= GPU_CARRIED_BYTES;
    return bytes <= CPU_CARRIED_BYTES && instruction->node &&
           instruction->node->cost >= LCL_DEAR_COST + LCL_LOAD_COST;
}

static bool is_taken(const struct liveness *all, unsigned phase, unsigned number) {
    return all->carried[number] && phase >= all->source[number] && phase != LCL_ROW_PHASE;
}

static void find_live(const struct lcl_writer *w, struct liveness *all, unsigned phase) {
    bool *live = all->live[phase];
    LCL_EACH_IN(result, w->step, results)
        if (result->phase == phase) live[result->value] = true;
    for (unsigned i = w->step->count.instructions; i-- > 0;) {
        if (!live[i]) continue;
        if (!all->source[i]) {
            all->source[i] = (uint8_t)(phase + 1);
        } else if (!all->carried[i] && phase != LCL_ROW_PHASE && is_worth_carrying(w, all, i)) {
            all->carried[i] = true;
            all->carried_bytes += lcl_dtype_size(w->step->instructions[i].type);
        }
        for (unsigned j = 0; !is_taken(all, phase, i) && j < w->step->instructions[i].input_count;
             j++)
            live[lcl_inputs_of(w, i)[j]] = true;
    }
}

static void emit_instruction(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    bool scoped = instruction->opcode != LCL_COUNTER && instruction->opcode != LCL_TOTAL;
    EMIT(w, scoped ? "    { " : "    ");
    if (instruction->opcode == LCL_FETCH)
        lcl_emit_fetch(w, number);
    else if (instruction->opcode == LCL_NUMBER)
        EMIT(w, "v%u = %s;", number,
             lcl_spread(w, instruction->type,
                        lcl_number_text(w->L, instruction, instruction->type)));
    else if (instruction->opcode == LCL_FOLDED)
        EMIT(w, "v%u = row->r%u;", number, instruction->item);
    else if (instruction->opcode == LCL_COUNTER)
        EMIT(w, "UNROLLED for (int k%u = 0; k%u < %u; k%u++) { v%u = k%u;", number, number,
             instruction->item, number, number, number);
    else
        lcl_emit_computation(w, number);
    EMIT(w, scoped ? " }\n" : "\n");
}

/* All values are declared first, since one that a loop computes may be used after it. */
static void emit_values(const struct lcl_writer *w, const struct liveness *all, unsigned phase) {
    const struct lcl_step *step = w->step;
    const bool *live = all->live[phase];
    EMIT(w, "typedef struct {");
    LCL_EACH_IN(result, step, results) {
        if (result->phase == phase)
            EMIT(w, " %s r%td;", lcl_vector(w, step->instructions[result->value].type),
                 result - step->results);
    }
    EMIT(w, " } values_t%u;\nINLINE values_t%u values%u(PARAMS, const place_t at%s) {\n", phase,
         phase, phase, step->fold_count ? ", const row_t *row, carry_t *carry" : "");
    lcl_emit_place(w);
    for (unsigned i = 0; i < step->count.instructions; i++) {
        const struct lcl_instruction *instruction = &step->instructions[i];
        if (!live[i]) continue;
        EMIT(w, "    %s v%u = %s", lcl_vector(w, instruction->type), i,
             lcl_spread(w, instruction->type, "0"));
        if (instruction->opcode == LCL_TOTAL)
            EMIT(w, ", t%u[%u]", i, (unsigned)instruction->item << instruction->rank);
        EMIT(w, ";\n");
    }
    lcl_emit_loads(w, live);
    for (unsigned i = 0; i < step->count.instructions; i++) {
        if (!live[i]) continue;
        if (is_taken(all, phase, i))
            EMIT(w, "    v%u = carry->v%u;\n", i, i);
        else
            emit_instruction(w, i);
        if (all->carried[i] && all->source[i] == phase + 1)
            EMIT(w, "    carry->v%u = v%u;\n", i, i);
    }
    EMIT(w, "    return (values_t%u){", phase);
    LCL_EACH_IN(result, step, results)
        if (result->phase == phase) EMIT(w, "v%u, ", result->value);
    EMIT(w, "};\n}\n");
}

/* In the row phase, the place counts the reductions' results. */
static void emit_stores(const struct lcl_writer *w, const bool *live, unsigned phase) {
    EMIT(w, "INLINE void store%u(PARAMS, const place_t at, values_t%u values) {\n", phase, phase);
    lcl_emit_place(w);
    if (phase == 0) lcl_emit_prefetches(w, live);
    LCL_EACH_IN(result, w->step, results) {
        const char *value = lcl_format(w->L, "values.r%td", result - w->step->results);
        if (result->phase != phase) continue;
        enum lcl_dtype type = w->step->instructions[result->value].type;
        if (phase == LCL_ROW_PHASE && lcl_is_complex(type))
            EMIT(w, "    save_lanes_%s(%s, p%u + i, at.skip, at.count);\n", lcl_vector(w, type),
                 value, result->buffer);
        else if (phase == LCL_ROW_PHASE)
            EMIT(w, "    SAVE_LANES(%s, %s, p%u);\n", lcl_c_name(type), value, result->buffer);
        else if (result->access != LCL_NONE)
            lcl_emit_store(w, result->access, value);
    }
    EMIT(w, "}\n");
}

static void emit_input(const struct lcl_writer *w, unsigned k) {
    enum lcl_dtype type = w->step->instructions[w->step->results[k].value].type;
    EMIT(w, "typedef %s T%u;\ntypedef %s V%u;\n", lcl_c_name(type), k, lcl_vector(w, type), k);
    EMIT(w, "#define VALUE%u(i, count) (values%u(ARGS, (place_t){i, count}).r%u)\n", k, k, k);
}

void lcl_emit_phases(const struct lcl_writer *w) {
    struct liveness all = {0};
    unsigned phases = 0;
    LCL_EACH_IN(result, w->step, results) phases |= 1U << result->phase;
    for (unsigned phase = 0; phase <= LCL_ROW_PHASE; phase++) find_live(w, &all, phase);
    EMIT(w, "#define CARRIES %d\ntypedef struct {%s", all.carried_bytes > 0,
         all.carried_bytes ? "" : " char unused;");
    for (unsigned i = 0; i < w->step->count.instructions; i++)
        if (all.carried[i]) EMIT(w, " %s v%u;", lcl_vector(w, w->step->instructions[i].type), i);
    EMIT(w, " } carry_t;\n");
    for (unsigned phase = 0; phase <= LCL_ROW_PHASE; phase++) {
        if (!(phases >> phase & 1)) continue;
        emit_values(w, &all, phase);
        if (w->step->kind == LCL_ALGORITHM)
            emit_input(w, phase);
        else
            emit_stores(w, all.live[phase], phase);
    }
}
