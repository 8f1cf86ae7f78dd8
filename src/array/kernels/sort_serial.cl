/* Sorting for CPUs, where a work-item is a thread. Each sorts whole lists, by radix. A list is a
 * short row, or one of the BUCKETS into which a long row is first split so as to fit the cache.
 */
#define FEW 32       /* up to this many items, insertion is faster */
#define DIGIT_BITS 9 /* more places to write to would overflow the first-level cache */
#define SPARE_BITS 6 /* sorting by this many bits more than the length has leaves few ties */
#define CELL_BITS 14
#define SAMPLES 4096

typedef struct {
    global ITEM *items;
    global long *positions;
} List;

static inline List after(List list, ulong n) {
    list.items += n;
    if (INDEXED) list.positions += n;
    return list;
}

static inline long position_at(List list, uint i) {
    return INDEXED ? list.positions[i] : 0;
}

static inline void put(List list, uint i, ITEM item, long position) {
    list.items[i] = item;
    if (INDEXED) list.positions[i] = position;
}

static inline uint bit_length(ulong n) {
    return 64 - clz(n);
}

static inline ITEM bits_from(uint low, ITEM item, ITEM least) {
    return (ITEM)(key_of(item) - least) >> low;
}

static void insertion_sort(List list, uint n) {
    for (uint i = 1; i < n; i++) {
        ITEM item = list.items[i];
        long position = position_at(list, i);
        uint j = i;
        for (; j > 0 && key_of(list.items[j - 1]) > key_of(item); j--)
            put(list, j, list.items[j - 1], position_at(list, j - 1));
        put(list, j, item, position);
    }
}

/* A short list takes narrow digits, so that it has no more counters than items. */
static inline uint widest_digit(uint n) {
    return min(bit_length(n), (uint)DIGIT_BITS);
}

/* Sorts by bits `low` to `high - 1` of each key's excess over `least`. */
static void radix_sort(List list, List spare, uint n, ITEM least, uint low, uint high) {
    uint passes = (high - low - 1) / widest_digit(n) + 1;
    uint bits = (high - low - 1) / passes + 1, mask = (1 << bits) - 1;
    uint next[1 << DIGIT_BITS], counts[1 << DIGIT_BITS];
    List from = list, to = spare;
    for (uint digit = 0; digit <= mask; digit++) counts[digit] = 0;
    for (uint i = 0; i < n; i++) counts[bits_from(low, from.items[i], least) & mask]++;
    for (; passes > 0; passes--, low += bits) {
        for (uint digit = 0, sum = 0; digit <= mask; digit++) {
            next[digit] = sum;
            sum += counts[digit];
            counts[digit] = 0;
        }
        for (uint i = 0; i < n; i++) {
            ITEM item = from.items[i], digits = bits_from(low, item, least);
            put(to, next[digits & mask]++, item, position_at(from, i));
            if (passes > 1) counts[digits >> bits & mask]++;
        }
        List sorted = to;
        to = from;
        from = sorted;
    }
    if (from.items == list.items) return;
    for (uint i = 0; i < n; i++) put(list, i, from.items[i], position_at(from, i));
}

/* Finishes a list that is in order from bit `low` up. */
static void break_ties(List list, List spare, uint n, ITEM least, uint low) {
    for (uint i = 1; i < n; i++) {
        uint start = i - 1;
        ITEM top = bits_from(low, list.items[start], least);
        while (i < n && bits_from(low, list.items[i], least) == top) i++;
        if (i - start > FEW)
            radix_sort(after(list, start), spare, i - start, least, 0, low);
        else if (i - start > 1)
            insertion_sort(after(list, start), i - start);
    }
}

/* The highest bits that vary place nearly every item, so wide keys need no more passes. */
static void sort_list(List list, List spare, uint n) {
    if (n <= FEW) {
        insertion_sort(list, n);
        return;
    }
    ITEM least = LAST_KEY, greatest = 0;
    for (uint i = 0; i < n; i++) {
        ITEM key = key_of(list.items[i]);
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
    }
    if (least == greatest) return;
    uint passes = (bit_length(n) + SPARE_BITS - 1) / widest_digit(n) + 1;
    uint high = bit_length(greatest - least), low = sub_sat(high, passes * widest_digit(n));
    radix_sort(list, spare, n, least, low, high);
    if (low > 0) break_ties(list, spare, n, least, low);
}

/* Sorts the buckets between `bounds` in place or, if that is null, copies and sorts rows. A
 * work-item uses the same spare room for all its lists, which keeps that in the cache. */
kernel void sort_lists(MOVE, global ITEM *spare_items, global long *spare_positions,
                       global const ulong *bounds, ulong lists) {
    ulong first = lists * get_global_id(0) / get_global_size(0);
    ulong end = lists * (get_global_id(0) + 1) / get_global_size(0);
    List all = {to, to_positions}, spare = {spare_items, spare_positions};
    spare = after(spare, bounds ? bounds[first] : first * length);
    for (ulong i = first; i < end; i++) {
        ulong start = bounds ? bounds[i] : i * length;
        List list = after(all, start);
        if (!bounds)
            for (uint j = 0; j < length; j++) put(list, j, from[offset + start + j], j + 1);
        sort_list(list, spare, bounds ? bounds[i + 1] - start : length);
    }
}

/* The range of a sample of keys, cut into equal cells, which are dealt out in order so that the
 * buckets are about equally full however the keys crowd together. */
typedef struct {
    ITEM least, greatest;
    uint shift;
    uchar buckets[1 << CELL_BITS];
} Plan;

static inline uint cell_of(const Plan *plan, ITEM item) {
    ITEM key = key_of(item);
    key = key < plan->least ? plan->least : key;
    key = key > plan->greatest ? plan->greatest : key;
    return (ITEM)(key - plan->least) >> plan->shift;
}

/* Steps of the golden ratio cover a row evenly, and keep time with no pattern in it. */
static inline ITEM sample(global const ITEM *row, uint length, uint i) {
    return row[mul_hi(i * 0x9e3779b9u, length)];
}

static void make_plan(Plan *plan, global const ITEM *row, uint length) {
    ushort counts[1 << CELL_BITS] = {0};
    plan->least = LAST_KEY;
    plan->greatest = 0;
    for (uint i = 0; i < SAMPLES; i++) {
        plan->least = min(plan->least, key_of(sample(row, length, i)));
        plan->greatest = max(plan->greatest, key_of(sample(row, length, i)));
    }
    plan->shift = sub_sat(bit_length(plan->greatest - plan->least), (uint)CELL_BITS);
    for (uint i = 0; i < SAMPLES; i++) counts[cell_of(plan, sample(row, length, i))]++;
    for (uint cell = 0, sum = 0; cell < 1 << CELL_BITS; sum += counts[cell++])
        plan->buckets[cell] = sum * BUCKETS / (SAMPLES + 1);
}

/* Runs twice, with `parts` work-items to a row: to count each part's share of each bucket, and
 * then, `moving`, to fill the buckets. All come to the same plan, sooner than a launch would. */
kernel void partition(MOVE, global uint *counts, global ulong *bounds, uint parts, uint moving) {
    ulong row = row_of_group(parts), part = place_in_row(parts);
    uint first = length * part / parts, end = length * (part + 1) / parts, next[BUCKETS] = {0};
    from += offset + row * length;
    counts += row * parts * BUCKETS;
    Plan plan;
    make_plan(&plan, from, length);
    if (!moving) {
        for (uint i = first; i < end; i++) next[plan.buckets[cell_of(&plan, from[i])]]++;
        for (uint b = 0; b < BUCKETS; b++) counts[part * BUCKETS + b] = next[b];
        return;
    }
    if (get_global_id(0) == 0) bounds[0] = 0;
    for (uint b = 0, sum = 0; b < BUCKETS; b++) {
        for (uint p = 0; p < parts; p++) {
            if (p == part) next[b] = sum;
            sum += counts[p * BUCKETS + b];
        }
        if (part == 0) bounds[row * BUCKETS + b + 1] = row * length + sum;
    }
    List list = after((List){to, to_positions}, row * length);
    for (uint i = first; i < end; i++)
        put(list, next[plan.buckets[cell_of(&plan, from[i])]]++, from[i], i + 1);
}
