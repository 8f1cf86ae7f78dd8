#include "memory/operand.h"

#include <stdlib.h>
#include <string.h>

static void extent(const struct lcl_operand *operand, size_t *begin, size_t *end) {
    *begin = operand->offset;
    *end = operand->offset + (operand->rank && operand->size ? operand->type->size : operand->size);
    for (unsigned i = 0; operand->size && i < operand->rank; i++) {
        ptrdiff_t reach = operand->strides[i] * (ptrdiff_t)(operand->shape[i] - 1);
        *(reach < 0 ? begin : end) += (size_t)reach;
    }
}

bool lcl_operands_same(const struct lcl_operand *a, const struct lcl_operand *b) {
    return a->block == b->block && a->offset == b->offset && a->size == b->size &&
           a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0 &&
           memcmp(a->strides, b->strides, a->rank * sizeof *a->strides) == 0;
}

/* Counting a's bytes up from its lowest and b's down from its highest, they meet if some choice of
 * 0 to `most` of each `step` adds up to the distance between those two. */
struct equation {
    struct term {
        size_t step, most;
        size_t reach; /* the largest sum of the later terms */
    } terms[2 * (LCL_MAX_RANK + 1)];
    size_t count;
    long patience;
};

static void add_term(struct equation *equation, size_t step, size_t most) {
    if (step == 0 || most == 0) return;
    size_t i = 0;
    while (i < equation->count && equation->terms[i].step > step) i++;
    struct term *term = &equation->terms[i];
    if (i == equation->count || term->step != step) {
        if (i < equation->count) memmove(term + 1, term, (equation->count - i) * sizeof *term);
        equation->count++;
        *term = (struct term){.step = step};
    }
    term->most += most;
}

static void add_terms(struct equation *equation, const struct lcl_operand *operand) {
    add_term(equation, 1, (operand->rank ? operand->type->size : operand->size) - 1);
    for (unsigned i = 0; i < operand->rank; i++)
        add_term(equation, (size_t)labs(operand->strides[i]), operand->shape[i] - 1);
}

static bool solvable(struct equation *equation, size_t i, size_t sum) {
    if (i == equation->count) return sum == 0;
    const struct term *term = &equation->terms[i];
    size_t least = sum > term->reach ? lcl_divide_up(sum - term->reach, term->step) : 0;
    for (size_t n = least; n <= LCL_MIN(term->most, sum / term->step); n++)
        if (--equation->patience < 0 || solvable(equation, i + 1, sum - n * term->step))
            return true;
    return false;
}

bool lcl_operands_overlap(const struct lcl_operand *a, const struct lcl_operand *b) {
    if (a->block != b->block || !a->size || !b->size) return false;
    size_t a_begin, a_end, b_begin, b_end;
    extent(a, &a_begin, &a_end);
    extent(b, &b_begin, &b_end);
    if (a_end <= b_begin || b_end <= a_begin) return false;
    /* The search is short for slices of one array. A contrived pair counts as overlapping. */
    struct equation equation; /* its terms are too many to clear */
    equation.count = 0, equation.patience = 1L << 22;
    add_terms(&equation, a);
    add_terms(&equation, b);
    for (size_t i = equation.count; i-- > 1;) {
        const struct term *later = &equation.terms[i];
        equation.terms[i - 1].reach = later->reach + later->step * later->most;
    }
    return solvable(&equation, 0, b_end - 1 - a_begin);
}
