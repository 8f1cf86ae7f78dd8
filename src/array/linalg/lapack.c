#include "array/linalg/lapack.h"

#include "array/linalg/host.h"
#include "base/scratch.h"

#include <complex.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* These are Fortran's own entry points, which neither copy nor scan a matrix as LAPACKE's do. */
enum routine { GETRF, GETRS, GETRI, POTRF, GEQRF, ORGQR, SYEVD, GESDD, GELSD };
#define NAMES(real, imaginary) "s" real "_", "d" real "_", "c" imaginary "_", "z" imaginary "_"
#define ALIKE(name) NAMES(name, name)
static struct lcl_library lapack = {
    "LAPACK", "liblapack.so.3", "libopenblas-dev or liblapacke-dev",
    .names = {ALIKE("getrf"), ALIKE("getrs"), ALIKE("getri"), ALIKE("potrf"), ALIKE("geqrf"),
              NAMES("orgqr", "ungqr"), NAMES("syevd", "heevd"), ALIKE("gesdd"), ALIKE("gelsd")}};

/* It may be OpenBLAS's, which must start with our setting. */
void lcl_require_lapack(lua_State *L) {
    lcl_load_openblas();
    lcl_library_require(L, &lapack, NULL);
}

/* These stand among a call's arguments for its workspaces and their sizes. */
enum { NUMBERS, REALS, INTEGERS };
static char markers[LCL_WORKSPACES][2];
#define SPACE(which) &markers[which][0]
#define SIZED(which) SPACE(which), &markers[which][1]
#define IF_COMPLEX(argument) (lcl_is_complex(f->type) ? (argument) : NULL)

struct call {
    enum routine which;
    size_t count;
    void *const *arguments; /* NULL for one that this type's routine lacks */
};

/* Some of OpenBLAS's routines wake its threads for a matrix of any size. */
static bool is_small(const struct lcl_factoring *f) {
    enum { SIDE = 200 };
    return (size_t)f->l * ((size_t)f->k + (size_t)f->r) < (size_t)SIDE * SIDE;
}

/* Every argument is a pointer. After the last, `info`, come the lengths of those that are strings,
 * which are all 1, and a routine ignores what it does not expect. So one call fits all. */
static int invoke(struct lcl_factoring *f, const struct call *call, struct lcl_workspace *spaces) {
#define SIX uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t
#define FROM(i) a[i], a[(i) + 1], a[(i) + 2], a[(i) + 3], a[(i) + 4], a[(i) + 5]
    uintptr_t a[18];
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        uintptr_t given = (uintptr_t)call->arguments[i], marker = given - (uintptr_t)markers;
        if (marker < sizeof markers)
            given = (uintptr_t)(marker % 2 ? &spaces[marker / 2].size : spaces[marker / 2].data);
        if (given) a[count++] = given;
    }
    int info = 0;
    a[count++] = (uintptr_t)&info;
    while (count < LCL_COUNT(a)) a[count++] = 1;
    void *routine = lapack.routines[4 * call->which + f->type - LCL_FLOAT32];
    ((void (*)(SIX, SIX, SIX))routine)(FROM(0), FROM(6), FROM(12));
    f->refused |= info < 0;
    return info;
}

static bool is_single(const struct lcl_factoring *f) {
    return lcl_real_type(f->type) == LCL_FLOAT32;
}

/* Of floats or doubles, with a complex number as two. */
static double part(const struct lcl_factoring *f, const void *numbers, size_t i) {
    return is_single(f) ? ((const float *)numbers)[i] : ((const double *)numbers)[i];
}

static void set_part(const struct lcl_factoring *f, void *numbers, size_t i, double value) {
    if (is_single(f))
        ((float *)numbers)[i] = (float)value;
    else
        ((double *)numbers)[i] = value;
}

static double complex element(const struct lcl_factoring *f, const void *numbers, size_t i) {
    return lcl_is_complex(f->type)
               ? __builtin_complex(part(f, numbers, 2 * i), part(f, numbers, 2 * i + 1))
               : part(f, numbers, i);
}

static void set_element(const struct lcl_factoring *f, void *number, double complex value) {
    set_part(f, number, 0, creal(value));
    if (lcl_is_complex(f->type)) set_part(f, number, 1, cimag(value));
}

/* Given sizes of -1, a routine only writes what it wants at the start of each workspace. A float
 * may have rounded that down. */
static void provide_workspaces(struct lcl_factoring *f, const struct call *call) {
    union {
        double numbers[2];
        int integer;
    } wanted[LCL_WORKSPACES] = {0};
    invoke(f, call, (struct lcl_workspace[]){{&wanted[0], -1}, {&wanted[1], -1}, {&wanted[2], -1}});
    lcl_leave_blas(); /* as an allocation may raise */
    size_t sizes[] = {lcl_dtype_size(f->type), lcl_dtype_size(lcl_real_type(f->type)), sizeof(int)};
    for (unsigned i = 0; i < LCL_WORKSPACES; i++) {
        struct lcl_workspace *space = &f->workspaces[call->which][i];
        double count = i == INTEGERS ? wanted[i].integer : part(f, &wanted[i], 0);
        space->size = LCL_MAX(space->size, (int)fmin(count * (1 + FLT_EPSILON) + 1, INT_MAX));
        space->data = lcl_scratch(f->L, (size_t)space->size, sizes[i]);
    }
    lcl_enter_blas(is_small(f));
}

static int call_routine(struct lcl_factoring *f, const struct call *call) {
    struct lcl_workspace *spaces = f->workspaces[call->which];
    for (size_t i = 0; !spaces->data && i < call->count; i++)
        if (call->arguments[i] == SPACE(NUMBERS)) provide_workspaces(f, call);
    return invoke(f, call, spaces);
}

#define CALL(routine, ...)                                                                         \
    call_routine(f, &(struct call){routine, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *),      \
                                   (void *[]){__VA_ARGS__}})
#define PITCH(rows)                                                                                \
    &(int) {                                                                                       \
        LCL_MAX(rows, 1)                                                                           \
    }
#define OPTION                                                                                     \
    &(char) {                                                                                      \
        f->kind->option                                                                            \
    }
#define MATRIX f->operands[0], PITCH(f->m)

static const char singular[] = "is singular", not_finite[] = "holds a NaN or an infinity",
                  diverges[] = "does not converge";

/* Iterations would print complaints about these, or run for very long. With `upper`, only the
 * elements down to the diagonal count. */
static bool is_finite(const struct lcl_factoring *f, const char *matrix, int rows, int columns,
                      bool upper) {
    size_t parts = 1 + lcl_is_complex(f->type);
    bool finite = true;
    for (size_t j = 0; j < (size_t)columns; j++, matrix += (size_t)rows * lcl_dtype_size(f->type))
        for (size_t i = 0; i < parts * (upper ? j + 1 : (size_t)rows); i++)
            finite &= fabs(part(f, matrix, i)) <= DBL_MAX;
    return finite;
}

/* Zeroes what lies below the diagonal, or above it. */
static void clear_triangle(const struct lcl_factoring *f, char *matrix, size_t rows, bool below) {
    size_t size = lcl_dtype_size(f->type);
    for (size_t j = 0; j < LCL_MIN((size_t)f->n, rows); j++, matrix += rows * size)
        memset(matrix + (below ? j + 1 : 0) * size, 0, (below ? rows - j - 1 : j) * size);
}

static bool decompose(struct lcl_factoring *f) {
    return CALL(GETRF, &f->m, &f->n, MATRIX, f->line) == 0;
}

static double complex scaled(double complex value, int exponent) {
    return __builtin_complex(ldexp(creal(value), exponent), ldexp(cimag(value), exponent));
}

/* Moves a power of two into `exponent` if a product of two such values could leave the range. */
static double complex moderated(double complex value, int *exponent) {
    double size = fabs(creal(value)) + fabs(cimag(value));
    if (size > 0x1p-500 && size < 0x1p500) return value;
    size = fmax(fabs(creal(value)), fabs(cimag(value)));
    int shift = isfinite(size) && size > 0 ? ilogb(size) : 0;
    *exponent += shift;
    return scaled(value, -shift);
}

/* The determinant is the result times two to the `exponent`. */
static double complex product_of_pivots(struct lcl_factoring *f, int *exponent) {
    if (!decompose(f)) return 0;
    double complex product = 1;
    for (int i = 0; i < f->n; i++) {
        double complex pivot =
            moderated(element(f, f->operands[0], (size_t)i * ((size_t)f->n + 1)), exponent);
        if (((int *)f->line)[i] != i + 1) pivot = -pivot;
        product = moderated(
            lcl_is_complex(f->type) ? product * pivot : creal(product) * creal(pivot), exponent);
    }
    return product;
}

static const char *det(struct lcl_factoring *f) {
    int exponent = 0;
    double complex product = product_of_pivots(f, &exponent);
    set_element(f, f->operands[1], exponent ? scaled(product, exponent) : product);
    return NULL;
}

static const char *slogdet(struct lcl_factoring *f) {
    int exponent = 0;
    double complex product = product_of_pivots(f, &exponent);
    double size = cabs(product);
    set_element(f, f->operands[1],
                size == 0                                 ? 0
                : isinf(size) && !lcl_is_complex(f->type) ? copysign(1, creal(product))
                                                          : product / size);
    set_part(f, f->operands[2], 0, log(size) + exponent * M_LN2);
    return NULL;
}

static const char *inv(struct lcl_factoring *f) {
    return decompose(f) && CALL(GETRI, &f->n, MATRIX, f->line, SIZED(NUMBERS)) == 0 ? NULL
                                                                                    : singular;
}

static const char *solve(struct lcl_factoring *f) {
    if (!decompose(f)) return singular;
    CALL(GETRS, OPTION, &f->n, &f->r, MATRIX, f->line, f->operands[1], PITCH(f->n));
    return NULL;
}

static const char *cholesky(struct lcl_factoring *f) {
    if (CALL(POTRF, OPTION, &f->n, MATRIX)) return "is not positive definite";
    clear_triangle(f, f->operands[0], (size_t)f->n, f->kind->option == 'U');
    return NULL;
}

/* Turns the first `count` columns, which hold reflectors, into `columns` orthonormal ones. */
static void multiply_reflectors(struct lcl_factoring *f, char *matrix, int columns, int count) {
    CALL(ORGQR, &f->m, &columns, &count, matrix, PITCH(f->m), f->line, SIZED(NUMBERS));
}

static const char *qr(struct lcl_factoring *f) {
    int inner = f->kind->option == 'A' ? f->m : f->k;
    size_t size = lcl_dtype_size(f->type), column = (size_t)f->m * size, top = (size_t)inner * size;
    char *a = f->operands[0], *q = f->operands[1], *r = f->operands[2];
    if (f->k) CALL(GEQRF, &f->m, &f->n, MATRIX, f->line, SIZED(NUMBERS));
    for (size_t j = 0; j < (size_t)f->n; j++) memcpy(r + j * top, a + j * column, top);
    clear_triangle(f, r, (size_t)inner, true);
    memcpy(q, a, (size_t)f->k * column);
    multiply_reflectors(f, q, inner, f->k);
    return NULL;
}

static const char *eigh(struct lcl_factoring *f) {
    if (!is_finite(f, f->operands[0], f->n, f->n, true)) return not_finite;
    return CALL(SYEVD, OPTION, "U", &f->n, MATRIX, f->operands[1], SIZED(NUMBERS),
                IF_COMPLEX(SPACE(REALS)), IF_COMPLEX(&markers[REALS][1]), SIZED(INTEGERS))
               ? diverges
               : NULL;
}

/* The matrix has no more columns than rows. The routine tells the size of one workspace only. */
static const char *svd(struct lcl_factoring *f) {
    bool vectors = f->kind->option != 'N';
    char *u = f->operands[vectors ? 2 : 0], *v = f->operands[vectors ? 3 : 0];
    if (f->n == 0) {
        multiply_reflectors(f, u, f->m, 0); /* none of them make the identity */
        return NULL;
    }
    if (!is_finite(f, f->operands[0], f->m, f->n, false)) return not_finite;
    double n = f->n, reals = vectors ? n * fmax(5 * n + 5, 2.0 * f->m + 2 * n + 1) : 7 * n;
    f->workspaces[GESDD][REALS].size = lcl_is_complex(f->type) ? (int)fmin(reals, INT_MAX) : 0;
    f->workspaces[GESDD][INTEGERS].size = 8 * f->n;
    return CALL(GESDD, OPTION, &f->m, &f->n, MATRIX, f->operands[1], u, &f->m, v, &f->n,
                SIZED(NUMBERS), IF_COMPLEX(SPACE(REALS)), SPACE(INTEGERS))
               ? diverges
               : NULL;
}

static const char *lstsq(struct lcl_factoring *f) {
    if (!is_finite(f, f->operands[0], f->m, f->n, false)) return not_finite;
    if (!is_finite(f, f->operands[1], f->l, f->r, false))
        return "has a NaN or an infinity on its right-hand side";
    union {
        float single;
        double whole;
    } tolerance;
    set_part(f, &tolerance, 0, f->tolerance);
    int rank = 0;
    if (f->k && CALL(GELSD, &f->m, &f->n, &f->r, MATRIX, f->operands[1], &f->l, f->operands[3],
                     &tolerance, &rank, SIZED(NUMBERS), IF_COMPLEX(SPACE(REALS)), SPACE(INTEGERS)))
        return diverges;
    *(cl_long *)f->operands[2] = rank;
    return NULL;
}

const char *lcl_factorise(struct lcl_factoring *f, size_t count, size_t *number) {
    const char *problem = NULL;
    f->line = lcl_scratch(f->L, (size_t)f->k, lcl_dtype_size(f->type));
    lcl_enter_blas(is_small(f));
    for (*number = 0; *number < count; ++*number) {
        problem = f->kind->run(f);
        if (f->refused) problem = "has a size that LAPACK refuses";
        if (problem) break;
        for (unsigned i = 0; i < LCL_MOST_OPERANDS && f->operands[i]; i++)
            f->operands[i] += f->steps[i];
    }
    lcl_leave_blas();
    return problem;
}

const struct lcl_factorisation lcl_factorisations[] = {
    {"det", det, 0, false, {"-nn", "="}},
    {"slogdet", slogdet, 0, false, {"-nn", "=", "."}},
    {"inv", inv, 0, false, {"+nn"}},
    {"solve", solve, 'T', false, {"-nn", "+rn"}},
    {"lower", cholesky, 'U', false, {"+nn"}},
    {"upper", cholesky, 'L', false, {"+nn"}},
    {"reduced", qr, 'S', false, {"-nm", "=km", "=nk"}},
    {"complete", qr, 'A', false, {"-nm", "=mm", "=nm"}},
    {"eigvalsh", eigh, 'N', false, {"-nn", ".n"}},
    {"eigh", eigh, 'V', true, {"+nn", ".n"}},
    {"svdvals", svd, 'N', false, {"-nm", ".n"}},
    {"thin_svd", svd, 'S', true, {"-nm", ".n", "=nm", "=nn"}},
    {"full_svd", svd, 'A', true, {"-nm", ".n", "=mm", "=nn"}},
    {"lstsq", lstsq, 0, true, {"-nm", "+rl", "#", ".k"}},
    {0},
};
