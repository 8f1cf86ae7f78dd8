/* Products on a GPU that CLBlast lacks, of integers, or is slow at, of stacks. */
#include "array/linalg/product.h"

#include "array/run/evaluate.h"

extern const char lcl_tiles_cl[];

struct tiles {
    struct lcl_algorithm algorithm;
    const struct lcl_product *product;
};

/* In the order of the kernel's factor_t. */
enum { OFFSET, STEP, LINES, ACROSS, ALONG, FIELDS };

/* Returns false if four neighbouring lines would be read as a vector that is not aligned. */
static bool describe(const struct lcl_view *stack, unsigned across, int64_t factor[FIELDS]) {
    const ptrdiff_t *strides = stack->layout.stride;
    factor[OFFSET] = stack->layout.offset;
    factor[STEP] = stack->shape.length[LCL_MATRIX] > 1 ? strides[LCL_MATRIX] : 0;
    factor[LINES] = (int64_t)stack->shape.length[across];
    factor[ACROSS] = strides[across];
    factor[ALONG] = strides[LCL_ROW + LCL_COLUMN - across];
    return factor[ACROSS] != 1 ||
           (factor[OFFSET] | factor[STEP] | factor[LINES] | factor[ALONG]) % 4 == 0;
}

static size_t count_tiles(const struct lcl_shape *result, size_t side) {
    return result->length[LCL_MATRIX] * lcl_divide_up(result->length[LCL_ROW], side) *
           lcl_divide_up(result->length[LCL_COLUMN], side);
}

static void run(struct lcl_launcher *launcher, void *self) {
    const struct lcl_product *p = ((struct tiles *)self)->product;
    const struct lcl_shape *shape = &p->result.shape;
    enum lcl_dtype type = p->result.type;
    bool floats = lcl_is_float(type), is_long = lcl_dtype_size(type) > 4;
    int64_t rows[FIELDS], columns[FIELDS];
    bool whole = describe(&p->a, LCL_ROW, rows);
    whole &= describe(&p->b, LCL_COLUMN, columns) && columns[LINES] % 4 == 0;
    size_t width = 1, shortest = (size_t)LCL_MIN(rows[LINES], columns[LINES]);
    while (4 * width * width <= launcher->tuning.group && 4 * width < shortest) width *= 2;
    /* Tiles of twice the side read half as much, if they are full and enough for all the units. */
    size_t small = count_tiles(shape, 4 * width), large = count_tiles(shape, 8 * width);
    bool doubles = !is_long && large >= launcher->tuning.units && 7 * large <= 2 * small;
    launcher->title = "matmul";
    lcl_define_text(launcher, "T",
                    lcl_c_name(floats ? type : lcl_find_dtype('u', lcl_dtype_size(type))));
    lcl_define_text(launcher, "SUM", lcl_c_name(floats ? type : is_long ? LCL_UINT64 : LCL_UINT32));
    lcl_define(launcher, "FLOATS", floats);
    lcl_define(launcher, "WHOLE", whole);
    lcl_define(launcher, "WIDTH", (int64_t)width);
    lcl_define(launcher, "QUADS", 1 + doubles);
    LCL_BUILD(launcher, 1, lcl_tiles_cl);
    LCL_LAUNCH_PLAIN(launcher, "multiply", doubles ? large : small, width * width,
                     LCL_OUT(p->result.block), LCL_IN(p->a.block), LCL_IN(p->b.block),
                     LCL_INDICES(rows, FIELDS), LCL_INDICES(columns, FIELDS),
                     LCL_INDEX(p->a.shape.length[LCL_COLUMN]));
}

void lcl_tiles_multiply(lua_State *L, const struct lcl_product *product) {
    lcl_run_algorithm(L, product->queue, &(struct tiles){{.run = run}, product}.algorithm);
}
