// Finds the position at which each value of input 0 would go into input 1, a sorted line.
// A work-item looks for BATCH values in step, so that it has as many loads in flight.
// A GPU's group first narrows the search by a sample of every `gap`th item, in local memory.

#if GPU
#define EACH_VALUE(k) UNROLLED for (uint k = 0; k < BATCH; k++)
#else // these become vector code, where unrolled ones would get branches
#define EACH_VALUE(k) for (uint k = 0; k < BATCH; k++)
#endif

// NaN is last.
INLINE bool precedes(T0 item, T0 value) {
    return RIGHT ? (item <= value) | (value != value) : !(item >= value) & (item == item);
}

// Moves each `passed` over those of the next `size` items that precede its value. Exact halves of
// a power of two would all fall in one set of a cache, or one bank of local memory.
#define SEARCH(item_at, size)                                                                      \
    for (index_t left = size, step; left > 0; left -= step) {                                      \
        step = (left + 1) / 2 - left / 67;                                                         \
        T0 items[BATCH];                                                                           \
        EACH_VALUE(k) items[k] = item_at(passed[k] + step - 1);                                    \
        EACH_VALUE(k) passed[k] += precedes(items[k], values[k]) ? step : 0;                       \
    }
#define IN_SAMPLE(i) sample[i]
#define IN_LINE(i) VALUE1(i, 1)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void search(PARAMS,
                                                                      global long *restrict out,
                                                                      index_t count, index_t share,
                                                                      index_t length, index_t gap) {
    const index_t first = get_group_id(0) * share, end = min(first + share, count);
    const uint id = GROUP == 1 ? 0 : get_local_id(0);
#if SAMPLES
    local T0 sample[SAMPLES];
    const uint samples = length / gap;
    for (uint i = id; i < samples; i += GROUP) sample[i] = IN_LINE((i + 1) * gap - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (index_t i = first + id; i < end; i += BATCH * GROUP) {
        T0 values[BATCH];
        index_t passed[BATCH];
        EACH_VALUE(k) values[k] = VALUE0(min(i + k * GROUP, end - 1), 1), passed[k] = 0;
#if SAMPLES
        SEARCH(IN_SAMPLE, samples)
        EACH_VALUE(k) passed[k] = min(passed[k] * gap, length - (gap - 1));
#endif
        SEARCH(IN_LINE, gap - 1)
        EACH_VALUE(k) if (i + k * GROUP < end) out[i + k * GROUP] = (long)passed[k] + 1;
    }
}
