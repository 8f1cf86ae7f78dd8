/* Operations whose operands no one type holds: a signed integer beside a ulong, or an integer
 * beside a float. Each is rewritten as steps that lose nothing on the way to its result. */
#include <math.h>

#include "array/graph/expression.h"

/* A binary operation, with an array of integers on one side. */
struct mixture {
    lua_State *L;
    struct lcl_context *context;
    enum lcl_operator which;
    struct lcl_node *integers;
    bool on_left;
};

static struct lcl_node *apply(const struct mixture *m, enum lcl_operator which, struct lcl_node *a,
                              struct lcl_node *b) {
    return lcl_apply(m->L, m->context, which, a, b, NULL);
}

/* The operation itself, on what stands for the integers and for the other operand. */
static struct lcl_node *redo(const struct mixture *m, struct lcl_node *own,
                             struct lcl_node *other) {
    return m->on_left ? apply(m, m->which, own, other) : apply(m, m->which, other, own);
}

static struct lcl_node *as(const struct mixture *m, enum lcl_dtype type, struct lcl_node *node) {
    return lcl_convert(m->L, node, type);
}

static struct lcl_node *choose(const struct mixture *m, struct lcl_node *condition,
                               struct lcl_node *a, struct lcl_node *b) {
    return lcl_apply(m->L, m->context, LCL_WHERE, condition, a, b);
}

/* What a comparison gives if the integer is the lesser operand, or else the greater. */
static bool outcome(const struct mixture *m, bool is_less) {
    if (m->which == LCL_EQUAL || m->which == LCL_NOT_EQUAL) return m->which == LCL_NOT_EQUAL;
    return (m->which == LCL_LESS || m->which == LCL_LESS_EQUAL) == (is_less == m->on_left);
}

static struct lcl_node *compare_with_ulongs(const struct mixture *m, struct lcl_node *ulongs) {
    struct lcl_node *zero = lcl_constant(m->L, m->integers->view.type, 0);
    return choose(m, apply(m, LCL_LESS, m->integers, zero),
                  lcl_constant(m->L, LCL_BOOL, outcome(m, true)),
                  redo(m, as(m, LCL_UINT64, m->integers), ulongs));
}

/* x < 2.5 is x < 3, and x <= 2.5 is x <= 2. */
static struct lcl_node *compare_with_number(const struct mixture *m, double number) {
    enum lcl_dtype type = m->integers->view.type;
    bool is_equality = m->which == LCL_EQUAL || m->which == LCL_NOT_EQUAL;
    bool upwards = (m->which == LCL_LESS || m->which == LCL_GREATER_EQUAL) == m->on_left;
    double whole = upwards ? ceil(number) : floor(number);
    if (whole >= lcl_least_of(type) && whole < lcl_end_of(type) &&
        (whole == number || !is_equality))
        return redo(m, m->integers, lcl_number(m->L, type, whole));
    bool always = isnan(number) ? m->which == LCL_NOT_EQUAL : outcome(m, number > 0);
    return lcl_expand(m->L, lcl_constant(m->L, LCL_BOOL, always), &m->integers->view.shape);
}

/* Rounding keeps the order, so only a tie needs the integers. It must not be past their range. */
static struct lcl_node *compare_with_floats(const struct mixture *m, struct lcl_node *floats) {
    enum lcl_dtype type = m->integers->view.type;
    struct lcl_node *rounded =
        apply(m, LCL_MINIMUM, as(m, LCL_FLOAT32, m->integers),
              lcl_number(m->L, LCL_FLOAT32, nextafterf((float)lcl_end_of(type), 0)));
    return choose(m, apply(m, LCL_EQUAL, rounded, floats),
                  redo(m, m->integers, as(m, type, floats)), redo(m, rounded, floats));
}

/* A difference or a remainder may be far smaller than what rounding its operands would lose. So the
 * number's whole part meets the integers as a long, where that cannot overflow. */
static struct lcl_node *compute_with_number(const struct mixture *m, double number) {
    static const double safe = 0x1p62;
    double whole = round(number), rest = number - whole;
    bool adds = m->which == LCL_ADD || m->which == LCL_SUBTRACT;
    bool divides = (m->which == LCL_FLOOR_DIVIDE || m->which == LCL_MODULO) && m->on_left &&
                   whole != 0 && rest == 0;
    if (!(fabs(whole) < safe) || !(adds || divides)) return NULL;
    struct lcl_node *result = as(
        m, LCL_FLOAT32, redo(m, as(m, LCL_INT64, m->integers), lcl_number(m->L, LCL_INT64, whole)));
    if (adds)
        result = apply(
            m, LCL_ADD, result,
            lcl_number(m->L, LCL_FLOAT32, m->which == LCL_SUBTRACT && m->on_left ? -rest : rest));
    if (lcl_end_of(m->integers->view.type) < safe) return result;
    struct lcl_node *rounded = as(m, LCL_FLOAT32, m->integers);
    struct lcl_node *fits = apply(m, LCL_LESS, rounded, lcl_number(m->L, LCL_FLOAT32, safe));
    fits = apply(m, LCL_AND, fits,
                 apply(m, LCL_GREATER, rounded, lcl_number(m->L, LCL_FLOAT32, -safe)));
    return choose(m, fits, result, redo(m, rounded, lcl_number(m->L, LCL_FLOAT32, number)));
}

struct lcl_node *lcl_apply_exactly(lua_State *L, struct lcl_context *context,
                                   enum lcl_operator which, const struct lcl_term *terms) {
    bool compares = lcl_operations[which].rule == LCL_TESTS;
    for (unsigned side = 0; side < 2; side++) {
        struct lcl_node *own = terms[side].node, *other = terms[!side].node;
        if (!own || !lcl_is_integer(own->view.type)) continue;
        const struct mixture m = {L, context, which, own, side == 0};
        if (other && other->view.type == LCL_UINT64 && compares && lcl_is_signed(own->view.type))
            return compare_with_ulongs(&m, other);
        if (other && other->view.type == LCL_FLOAT32 && compares &&
            lcl_rounds_integers(own->view.type, context))
            return compare_with_floats(&m, other);
        int index = terms[!side].index;
        if (other || lua_isinteger(L, index) || lua_type(L, index) != LUA_TNUMBER) continue;
        if (compares) return compare_with_number(&m, lua_tonumber(L, index));
        if (lcl_widest_float(context) == LCL_FLOAT32)
            return compute_with_number(&m, lua_tonumber(L, index));
    }
    return NULL;
}
