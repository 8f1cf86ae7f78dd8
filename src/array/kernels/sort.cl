/* What the sorting kernels share. They sort each row of a contiguous array, and see its elements
 * only as bits, so that zeros keep their signs and NaNs their payloads.
 *
 *   ITEM        the unsigned type of the elements' size
 *   KIND        what the bits mean: 'u' unsigned, 'i' signed or 'f' floating
 *   INDEXED     whether 1-based positions move along with the items
 *   DESCENDING  whether greater numbers come first. NaNs are last either way
 */
#define SIGN ((ITEM)((ITEM)1 << (8 * sizeof(ITEM) - 1)))
#define INFINITE                                                                                   \
    ((ITEM)(sizeof(ITEM) == 2 ? 0x7c00 : sizeof(ITEM) == 4 ? 0x7f800000 : 0x7ff0000000000000))
#define LAST_KEY ((ITEM) ~(ITEM)0)
#define FLIPPED                                                                                    \
    ((ITEM)((KIND == 'i' ? SIGN : 0) ^ (DESCENDING ? LAST_KEY : 0))) /* in an integer's key */
#define LAST_ITEM ((ITEM)(KIND == 'f' ? ~SIGN : LAST_KEY ^ FLIPPED))

/* The first parameters of a kernel that moves rows of `length` items, from `from + offset` on. */
#define MOVE                                                                                       \
    global const ITEM *from, global const long *from_positions, ulong offset, global ITEM *to,     \
        global long *to_positions, uint length

/* Keys are in the items' order. Both zeros share one key, and all NaNs share the last. */
static inline ITEM key_of(ITEM item) {
    /* The offset is 0. With a plain ~, Intel's CPU runtime now and then sorts ulongs wrongly. */
    if (KIND == 'u' && DESCENDING) return item ^ (ITEM)(LAST_KEY - get_global_offset(0));
    if (KIND != 'f') return item ^ FLIPPED;
    ITEM magnitude = item & ~SIGN;
    ITEM key = ((item & SIGN) != 0) != DESCENDING ? SIGN - magnitude : SIGN + magnitude;
    return magnitude > INFINITE ? LAST_KEY : key;
}

/* For a launch with `groups` work-groups to a row. */
static inline ulong row_of_group(uint groups) {
    return get_group_id(0) / groups;
}

/* A % beside the / would compile to an instruction that Oclgrind's checks cannot follow. */
static inline uint place_in_row(uint groups) {
    return (uint)get_group_id(0) - (uint)row_of_group(groups) * groups;
}
