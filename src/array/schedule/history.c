/* A formula is built when it is first seen, unless it is yet another arrangement of the same
 * operations on as many arrays: a family. Once a family has taken about as many builds as its
 * operations would one by one, a new member waits until running unfused has cost as much as its
 * build. So does one that goes on from the results of such a run. */
#include "array/schedule/history.h"

enum {
    FEWEST_OPERATIONS = 6, /* fewer have too few arrangements to matter */
    LONG_FORMULA = 32,     /* from which the number of arrays varies with the arrangement too */
    FREE_BUILDS = 3,
    BUILD_LAUNCHES = 50000, /* that take as long as a build */
    CPU_LAUNCH_ELEMENTS = 1 << 12,
    GPU_LAUNCH_ELEMENTS = 1 << 19,
};

#define FACTOR UINT64_C(0x9E3779B97F4A7C15)

static size_t slot(uint64_t digest) {
    return digest >> (64 - LCL_HISTORY_BITS);
}

static double *amount_of(struct lcl_tally *table, uint64_t digest) {
    struct lcl_tally *tally = &table[slot(digest)];
    if (tally->digest != digest) *tally = (struct lcl_tally){digest, 0};
    return &tally->amount;
}

static uint64_t identify(const struct lcl_instruction *instruction) {
    return instruction->snippet ? instruction->snippet->key[1] : lcl_instruction_code(instruction);
}

/* The kernel that would compute it alone. */
static uint64_t identify_kernel(const struct lcl_step *step,
                                const struct lcl_instruction *instruction) {
    uint64_t digest = lcl_mix(identify(instruction), 1);
    for (unsigned i = 0; i < instruction->input_count; i++)
        digest =
            lcl_mix(digest, step->instructions[step->links[instruction->first_link + i]].opcode ==
                                LCL_NUMBER);
    return digest;
}

bool lcl_is_worth_building(struct lcl_history *history, const struct lcl_step *step,
                           const struct lcl_tuning *tuning) {
    unsigned operations = 0, loads = 0;
    uint64_t formula = 0, vocabulary = 0;
    unsigned fewest = step->follows_unfused ? 2 : FEWEST_OPERATIONS;
    if (step->count.links < fewest) return true;
    LCL_EACH_IN(instruction, step, instructions) formula = FACTOR * formula + identify(instruction);
    LCL_EACH_IN(link, step, links) formula = FACTOR * formula + *link;
    formula = lcl_mix(formula, 0);
    if (history->accepted[slot(formula)] == formula) return true;

    LCL_EACH_IN(instruction, step, instructions) {
        loads += instruction->opcode == LCL_FETCH;
        if (instruction->opcode != LCL_COMPUTE) continue;
        operations++;
        vocabulary |= (uint64_t)1 << (identify_kernel(step, instruction) >> 58);
    }
    if (operations < fewest) return true;
    if (operations >= LONG_FORMULA) loads = 0;
    double *builds = amount_of(history->families,
                               lcl_mix(lcl_mix(vocabulary, loads), step->domains[0].shape.rank));
    if (step->follows_unfused ||
        *builds >= LCL_MAX(FREE_BUILDS, __builtin_popcountll(vocabulary) - 1)) {
        double *rent = amount_of(history->waiting, formula), paid = *rent;
        double size = (double)lcl_size_of(&step->domains[0].shape);
        *rent +=
            operations * (1 + size / (tuning->gpu ? GPU_LAUNCH_ELEMENTS : CPU_LAUNCH_ELEMENTS));
        if (paid == 0 || *rent < BUILD_LAUNCHES) return false;
    }
    ++*builds;
    history->accepted[slot(formula)] = formula;
    return true;
}

bool lcl_may_specialise(struct lcl_history *history, uint64_t kind, uint64_t detail) {
    struct lcl_variants *variants = &history->variants[slot(kind)];
    if (variants->digest != kind) *variants = (struct lcl_variants){.digest = kind};
    detail = lcl_mix(detail, 1) | 1;
    for (size_t i = 0; i < LCL_MAX_VARIANTS; i++) {
        if (variants->details[i] == 0) variants->details[i] = detail;
        if (variants->details[i] == detail) return true;
    }
    return false;
}
