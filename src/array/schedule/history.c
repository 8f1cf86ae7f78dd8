/* A formula is built when it is first seen, unless it is yet another arrangement of the same
 * operations on as many arrays: a family. Then it waits until running unfused has cost as much as
 * the build would. */
#include "array/schedule/history.h"

enum {
    FEWEST_OPERATIONS = 6, /* fewer have too few arrangements to matter */
    FREE_BUILDS = 3,
    BUILD_LAUNCHES = 50000, /* that take as long as a build */
    CPU_LAUNCH_ELEMENTS = 1 << 12,
    GPU_LAUNCH_ELEMENTS = 1 << 19,
};

static uint64_t mix(uint64_t digest, uint64_t value) {
    digest = (digest + value) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 32;
}

static size_t slot(uint64_t digest) {
    return digest >> (64 - LCL_HISTORY_BITS);
}

static double *amount_of(struct lcl_tally *table, uint64_t digest) {
    struct lcl_tally *tally = &table[slot(digest)];
    if (tally->digest != digest) *tally = (struct lcl_tally){digest, 0};
    return &tally->amount;
}

/* The same in every run of a program, as an address would not be. */
static uint64_t identify(const struct lcl_instruction *instruction) {
    uint64_t code = instruction->snippet ? instruction->snippet->key[1] : instruction->opcode;
    if (instruction->operation)
        code += ((uintptr_t)instruction->operation - (uintptr_t)lcl_operations + 1) << 8;
    return mix(code << 4, instruction->type + 1);
}

bool lcl_is_worth_building(struct lcl_history *history, const struct lcl_step *step,
                           const struct lcl_tuning *tuning) {
    unsigned operations = 0;
    for (unsigned i = 0; i < step->count.instructions; i++)
        operations += step->instructions[i].opcode == LCL_COMPUTE;
    if (operations < FEWEST_OPERATIONS) return true;
    uint64_t formula = 0, vocabulary = 0;
    for (unsigned i = 0; i < step->count.instructions; i++) {
        uint64_t identity = identify(&step->instructions[i]);
        formula = 3 * formula + identity;
        vocabulary |= (uint64_t)1 << (identity >> 58) | (uint64_t)1 << (identity & 63);
    }
    for (unsigned i = 0; i < step->count.links; i++) formula = 513 * formula + step->links[i];
    formula = mix(formula, step->count.instructions);
    if (history->accepted[slot(formula)] == formula) return true;

    double *builds = amount_of(
        history->families, mix(mix(vocabulary, step->count.accesses), step->domains[0].shape.rank));
    if (*builds >= FREE_BUILDS) {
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
