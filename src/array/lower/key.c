#include "array/lower/lower.h"

#include <string.h>

static uint64_t pack(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    return a << 48 | b << 32 | c << 16 | d;
}

static uint64_t access_key(const struct lcl_step *step, const struct lcl_step_access *access,
                           unsigned width) {
    const struct lcl_index *index = &step->indices[access->index];
    uint64_t form =
        index->domain << 4 | (unsigned)access->pattern << 1 | (access->alignment >= width);
    for (unsigned i = 0; lcl_needs_coordinates(access) && i < step->domains[index->domain].rank;
         i++)
        form |= (uint64_t)(access->stride[i] != 0) << (8 + i);
    return pack(access->buffer, access->offset_at, access->strides_at, form);
}

static uint64_t *put_snippet(const struct lcl_snippet *snippet, uint64_t *key) {
    for (size_t i = 0; snippet && i < LCL_COUNT(snippet->key); i++) *key++ = snippet->key[i];
    return key;
}

static uint64_t *put_result(const struct lcl_result *result, uint64_t *key) {
    *key++ = pack(result->role << 8 | result->phase, result->value, result->buffer, result->access);
    if (result->old != LCL_NONE)
        *key++ = pack(LCL_NONE, result->old, result->border_rank, result->border_at);
    if (result->role != LCL_REDUCED) return key;
    *key++ = pack(result->node->fold, result->identity, result->places, result->known_places);
    return put_snippet(result->node->snippet, key);
}

uint64_t *lcl_step_key(const struct lcl_step *step, struct lcl_style style, uint64_t *key) {
    *key++ =
        pack(style.width, style.gpu, style.wide, (unsigned)style.streams << 1 | (step != NULL));
    if (!step) return key;
    const struct lcl_step_counts *count = &step->count;
    *key++ = pack(count->instructions, count->accesses, count->buffers,
                  count->results << 8 | count->domains);
    *key++ = pack(count->longs, count->words, count->offsets, step->in_place);
    const struct lcl_form *form = &step->form;
    *key++ = pack(form->fixed << 2 | form->by_rows << 1 | form->even, form->rows, form->held,
                  form->stepping);
    LCL_EACH_IN(domain, step, domains)
        *key++ = domain->indexed ? pack(1, domain->rank, domain->lengths_at,
                                        style.gpu && !form->by_rows && domain->rank > 1 &&
                                            domain->row % style.width == 0)
                                 : 0;
    for (unsigned i = 0; i < count->buffers; i++) {
        if (i % 8 == 0) *key++ = 0;
        key[-1] =
            key[-1] << 8 | step->buffers[i].type << 1 | (step->buffers[i].role == LCL_READ_ONLY);
    }
    LCL_EACH_IN(access, step, accesses) {
        *key++ = access_key(step, access, style.width);
        if (&step->accesses[access->leader] != access) {
            key[-1] |= 1U << 7;
            *key++ = access->leader;
            memcpy(key++, access->shift, sizeof *key);
        }
        const struct lcl_index *index = &step->indices[access->index];
        if (form->fixed) *key++ = index->term_count;
        for (unsigned i = 0; form->fixed && i < index->term_count; i++)
            *key++ = (uint64_t)index->terms[i].stride;
    }
    LCL_EACH_IN(at, step, instructions) {
        *key++ = lcl_instruction_code(at) << 24 |
                 (uint64_t)(at->item << 9 | at->rank << 5 | at->input_count);
        if (at->snippet) key = put_snippet(at->snippet, key);
    }
    for (unsigned i = 0; i < count->links; i++) {
        if (i % 4 == 0) *key++ = 0;
        key[-1] = key[-1] << 16 | step->links[i];
    }
    for (unsigned i = 0; i < count->results; i++) key = put_result(&step->results[i], key);
    return key;
}
