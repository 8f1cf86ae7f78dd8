/* Powers to the usual exponents, which take a few products and no logarithm. */
#include "array/graph/power.h"

#include <math.h>

/* Each product rounds, and together they must stay within the 16 ulp that OpenCL allows pow. */
enum { LARGEST_EXPONENT = 12 };

const struct lcl_operation *lcl_simplify_power(const struct lcl_operation *operation,
                                               double exponent, struct lcl_node **inputs) {
    if (!lcl_is_power(operation) ||
        (operation == &lcl_operations[LCL_POWN] && exponent != trunc(exponent)))
        return operation;
    if (exponent == 2) {
        inputs[1] = inputs[0];
        return &lcl_operations[LCL_MULTIPLY];
    }
    bool small = !lcl_is_complex(inputs[0]->view.type) && fabs(exponent) <= LARGEST_EXPONENT &&
                 2 * exponent == trunc(2 * exponent);
    return small ? &lcl_small_power : operation;
}
