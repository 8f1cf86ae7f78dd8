// Multiplies matrices of type T, summing in type SUM. A group of WIDTH by WIDTH work-items computes
// one square tile of a result, and each of them QUADS by QUADS blocks of 4 by 4 in its registers.
// With WHOLE, any four elements that lie side by side are an aligned vector.

#define SIDE (4 * QUADS * WIDTH)
#define EACH(i, count) UNROLLED for (uint i = 0; i < (count); i++)
typedef JOIN(SUM, 4) quad_t;
typedef JOIN(T, 4) stored_t;
#define CONVERT(type) JOIN(convert_, JOIN(type, 4))

// The rows of the first operand, or the columns of the second.
typedef struct {
    index_t offset, step, lines, across, along;
} factor_t;

// One place of four lines. Past the last line it repeats that, for sums that are never stored.
INLINE quad_t read_quad(global const T *first, factor_t f, index_t line, index_t place,
                        index_t inner) {
    if (place >= inner) return 0;
    first += place * f.along;
    if (WHOLE && f.across == 1)
        return CONVERT(SUM)(*(global const stored_t *)&first[min(line, f.lines - 4)]);
#define AT(i) (SUM) first[min(line + i, f.lines - 1) * f.across]
    return (quad_t)(AT(0), AT(1), AT(2), AT(3));
}

#if FLOATS
#define ADD_PRODUCT(sum, x, y) sum = fma((quad_t)(x), y, sum)
#else
#define ADD_PRODUCT(sum, x, y) sum += (x) * (y)
#endif

kernel __attribute__((reqd_work_group_size(WIDTH * WIDTH, 1, 1))) void
multiply(global T *restrict out, global const T *a, global const T *b, factor_t rows,
         factor_t columns, index_t inner) {
    // The odd length spreads a column's stores over the banks.
    local quad_t left[WIDTH][QUADS * WIDTH + 1], right[WIDTH][QUADS * WIDTH];
    const uint x = get_local_id(0) % WIDTH, y = get_local_id(0) / WIDTH;
    const index_t wide = (columns.lines + SIDE - 1) / SIDE, high = (rows.lines + SIDE - 1) / SIDE;
    const index_t tile = get_group_id(0), matrix = tile / wide / high;
    const index_t top = tile / wide % high * SIDE + 4 * y, side = tile % wide * SIDE + 4 * x;
    a += rows.offset + matrix * rows.step, b += columns.offset + matrix * columns.step;

    quad_t sums[QUADS][4][QUADS], next_left[QUADS], next_right[QUADS];
    EACH(i, QUADS) EACH(row, 4) EACH(j, QUADS) sums[i][row][j] = 0;
#define FETCH(start)                                                                               \
    EACH(i, QUADS) {                                                                               \
        next_left[i] = read_quad(a, rows, top + 4 * WIDTH * i, start + x, inner);                  \
        next_right[i] = read_quad(b, columns, side + 4 * WIDTH * i, start + y, inner);             \
    }
    FETCH(0)
    for (index_t start = 0; start < inner; start += WIDTH) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(i, QUADS) left[x][WIDTH * i + y] = next_left[i];
        EACH(i, QUADS) right[y][WIDTH * i + x] = next_right[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH(start + WIDTH)
        EACH(place, WIDTH) EACH(i, QUADS) EACH(j, QUADS) {
            const quad_t u = left[place][WIDTH * i + y], v = right[place][WIDTH * j + x];
            ADD_PRODUCT(sums[i][0][j], u.x, v), ADD_PRODUCT(sums[i][1][j], u.y, v);
            ADD_PRODUCT(sums[i][2][j], u.z, v), ADD_PRODUCT(sums[i][3][j], u.w, v);
        }
    }

    EACH(i, QUADS) EACH(row, 4) EACH(j, QUADS) {
        const index_t down = top + 4 * WIDTH * i + row, across = side + 4 * WIDTH * j;
        if (down >= rows.lines || across >= columns.lines) continue;
        global T *to = out + (matrix * rows.lines + down) * columns.lines + across;
        const stored_t quad = CONVERT(T)(sums[i][row][j]);
        if (WHOLE) {
            *(global stored_t *)to = quad;
        } else {
            to[0] = quad.x;
            if (across + 1 < columns.lines) to[1] = quad.y;
            if (across + 2 < columns.lines) to[2] = quad.z;
            if (across + 3 < columns.lines) to[3] = quad.w;
        }
    }
}
