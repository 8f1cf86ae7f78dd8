/* Every element-wise operation, as one row: its type rule and its OpenCL C. */
#ifndef LCL_ARRAY_GRAPH_OPERATIONS_H
#define LCL_ARRAY_GRAPH_OPERATIONS_H

#include "array/graph/dtype.h"
#include "runtime/quirks.h"

/* How the type in which it works follows from its operands' promoted type. */
enum lcl_type_rule {
    LCL_KEEPS,      /* that type */
    LCL_NUMERIC,    /* that type, but char for bool */
    LCL_QUOTIENT,   /* double for any integer */
    LCL_REAL,       /* the smallest float that holds it */
    LCL_TESTS,      /* that type, with a bool result */
    LCL_TESTS_REAL, /* as LCL_REAL, with a bool result */
    LCL_JOINS,      /* as LCL_REAL, with a complex result */
    LCL_CHOOSES,    /* that of the operands after the first, which is a condition */
};

/* What reading an element from memory costs, in the unit of the cheapest operation. */
enum { LCL_LOAD_COST = 4, LCL_DEAR_COST = 12 };

/* The code is statements that set $r from $a, $b and $c, and must hold for scalars and vectors
 * alike. $T is the type worked in, $I and $U are the integers of its size, $R is the result's type,
 * $N is the bits in $T, $L is the lanes, and $W is that as it ends the name of a type. A missing
 * form falls back: bool to unsigned, unsigned to signed. An empty one refuses the type.
 *
 * For complex numbers those types are of the parts, $a is the real one and $a' the imaginary, and
 * name$F is a function of complex.cl. Halves are worked in float, unless there is code for their
 * bits. */
struct lcl_operation {
    const char *name;
    const char *symbol; /* between or before its operands; NULL for a function */
    unsigned arity;
    enum lcl_type_rule rule;
    unsigned cost;
    bool gives_real; /* for a complex operand */
    const char *for_float, *for_signed, *for_unsigned, *for_bool, *for_complex, *for_half;
    struct {
        unsigned quirks;
        enum lcl_dtype type;
        const char *code;
    } detour; /* on drivers with one of these faults, for one type; LCL_DTYPES is any */
};

/* The rows that C refers to come first. */
enum lcl_operator {
    LCL_ADD,
    LCL_SUBTRACT,
    LCL_MULTIPLY,
    LCL_DIVIDE,
    LCL_POWER,
    LCL_FLOOR_DIVIDE,
    LCL_MODULO,
    LCL_NEGATE,
    LCL_AND,
    LCL_OR,
    LCL_XOR,
    LCL_NOT,
    LCL_SHIFT_LEFT,
    LCL_SHIFT_RIGHT,
    LCL_LESS,
    LCL_LESS_EQUAL,
    LCL_NOT_EQUAL,
    LCL_EQUAL,
    LCL_GREATER,
    LCL_GREATER_EQUAL,
    LCL_MINIMUM,
    LCL_MAXIMUM,
    LCL_WHERE,
    LCL_SQRT,
    LCL_FLOOR,
    LCL_FMA,
    LCL_LOG,
    LCL_LOG2,
    LCL_LOG10,
    LCL_ATAN,
    LCL_ATAN2,
    LCL_POW,
    LCL_POWN,
    LCL_REAL_PART,
    LCL_IMAGINARY_PART,
    LCL_SIN,
    LCL_COS,
    LCL_TAN,
};

/* Ends with a NULL name. Lua's operators are named after their metamethods. */
extern const struct lcl_operation lcl_operations[];

extern const struct lcl_operation lcl_logarithm_to_base;

/* A power whose exponent is a constant: see power.c. */
extern const struct lcl_operation lcl_small_power;

/* From an index into $b rows, which counts from 1 or from the end, to one that counts from 0. */
extern const struct lcl_operation lcl_row_of_index;

/* Brings a position that is at most one turn outside an axis of length $b back into it. */
extern const struct lcl_operation lcl_wrapping;

/* From two floats to a complex number. */
extern const struct lcl_operation lcl_pairing;

/* Converts from the type worked in to the result's. */
extern const struct lcl_operation lcl_conversion;

/* The code for working in `type`, or "" if it is refused. */
const char *lcl_operation_code(const struct lcl_operation *operation, enum lcl_dtype type,
                               enum lcl_dtype result, unsigned quirks);

#endif
