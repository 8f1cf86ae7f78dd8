#include "array/graph/expression.h"

#include "array/graph/power.h"
#include "base/arguments.h"

struct lcl_node *lcl_elementwise(lua_State *L, const struct lcl_operation *operation,
                                 enum lcl_dtype type, struct lcl_node **inputs, unsigned count) {
    struct lcl_shape both;
    const struct lcl_shape *shape = &inputs[0]->view.shape;
    for (unsigned i = 1; i < count; i++) {
        const struct lcl_shape *other = &inputs[i]->view.shape;
        if (shape->rank == 0) shape = other;
        if (other->rank == 0 || lcl_same_shape(shape, other)) continue;
        both = *shape;
        lcl_broadcast(L, &both, other);
        shape = &both;
    }
    for (unsigned i = 0; i < count; i++)
        if (inputs[i]->kind != LCL_CONSTANT && !lcl_same_shape(&inputs[i]->view.shape, shape))
            inputs[i] = lcl_expand(L, inputs[i], shape);
    struct lcl_node *node = lcl_node_new(L, LCL_OPERATION, type, shape, inputs, count);
    node->operation = operation;
    return node;
}

/* A kernel converts halves only to floats, and only floats and doubles to halves. */
struct lcl_node *lcl_convert(lua_State *L, struct lcl_node *node, enum lcl_dtype type) {
    enum lcl_dtype from = node->view.type;
    if (from == type) return node;
    if (lcl_is_complex(from) && !lcl_is_complex(type) && type != LCL_BOOL)
        lcl_error(L, "%s cannot hold the values of %s; use :real(), :imag() or :abs()",
                  lcl_dtype_name(type), lcl_dtype_name(from));
    if (lcl_is_complex(type) && !lcl_is_complex(from))
        return lcl_pair(L, lcl_convert(L, node, lcl_real_type(type)),
                        lcl_constant(L, lcl_real_type(type), 0));
    if (from == LCL_FLOAT16 ? type != LCL_FLOAT32 : type == LCL_FLOAT16 && !lcl_is_float(from))
        node = lcl_convert(L, node, LCL_FLOAT32);
    return lcl_elementwise(L, &lcl_conversion, type, &node, 1);
}

struct lcl_node *lcl_pair(lua_State *L, struct lcl_node *re, struct lcl_node *im) {
    return lcl_elementwise(L, &lcl_pairing, lcl_complex_type(re->view.type),
                           (struct lcl_node *[]){re, im}, 2);
}

struct lcl_node *lcl_part(lua_State *L, struct lcl_node *node, bool imaginary) {
    return lcl_elementwise(L, &lcl_operations[imaginary ? LCL_IMAGINARY_PART : LCL_REAL_PART],
                           lcl_real_type(node->view.type), &node, 1);
}

void lcl_refuse_order(lua_State *L, enum lcl_dtype type) {
    lcl_error(L, "%s values have no order; use :abs(), :real() or :imag()", lcl_dtype_name(type));
}

/* No row has more, which a static analyser cannot see. */
#define ARITY(operation) LCL_MIN((operation)->arity, 3)

static bool is_test(const struct lcl_operation *operation) {
    return operation->rule == LCL_TESTS || operation->rule == LCL_TESTS_REAL;
}

static enum lcl_dtype result_type(const struct lcl_operation *operation, enum lcl_dtype type) {
    if (operation->rule == LCL_JOINS) return lcl_complex_type(type);
    return is_test(operation) ? LCL_BOOL : operation->gives_real ? lcl_real_type(type) : type;
}

static bool has_type(const struct lcl_operation *operation, const struct lcl_term *terms,
                     enum lcl_dtype type) {
    for (unsigned i = 0; i < ARITY(operation); i++)
        if (terms[i].node && terms[i].node->view.type == type) return true;
    return false;
}

static enum lcl_dtype promoted_type(lua_State *L, const struct lcl_context *context,
                                    const struct lcl_operation *operation,
                                    const struct lcl_term *terms) {
    enum lcl_dtype type = LCL_BOOL;
    unsigned first = operation->rule == LCL_CHOOSES;
    for (unsigned i = first; i < ARITY(operation); i++)
        if (terms[i].node) type = lcl_promote(type, terms[i].node->view.type, context);
    if (operation->rule == LCL_REAL && type == LCL_INT32 && !has_type(operation, terms, LCL_INT32))
        type =
            LCL_UINT16; /* a float holds a short and a ushort, though not the int that joins them */
    for (unsigned i = first; i < ARITY(operation); i++) {
        if (terms[i].node || lua_isboolean(L, terms[i].index)) continue;
        uint64_t bits;
        if (lua_istable(L, terms[i].index))
            type = lcl_complex_type(lcl_is_inexact(type) ? type : lcl_widest_float(context));
        else if (lcl_is_inexact(type))
            continue;
        else if (!lua_isinteger(L, terms[i].index))
            type = lcl_widest_float(context);
        else if (type == LCL_BOOL ||
                 (is_test(operation) && !lcl_to_element(L, terms[i].index, type, &bits)))
            type = LCL_INT64; /* comparing with a number that is out of range has an answer */
    }
    return type;
}

static enum lcl_dtype working_type(const struct lcl_context *context, enum lcl_type_rule rule,
                                   enum lcl_dtype type) {
    if (lcl_is_inexact(type)) return type;
    switch (rule) {
    case LCL_NUMERIC: return type == LCL_BOOL ? LCL_INT8 : type;
    case LCL_QUOTIENT: return lcl_widest_float(context);
    case LCL_REAL:
    case LCL_JOINS:
    case LCL_TESTS_REAL: return lcl_promote(type, LCL_FLOAT32, context);
    default: return type;
    }
}

static struct lcl_node *typed_term(lua_State *L, const struct lcl_term *term, enum lcl_dtype type) {
    if (term->node) return lcl_convert(L, term->node, type);
    if (type == LCL_BOOL && lua_type(L, term->index) == LUA_TNUMBER) /* as a condition */
        return lcl_constant(L, type, lua_tonumber(L, term->index) != 0);
    return lcl_check_constant(L, term->index, type, &(struct lcl_path){.name = "operand"});
}

/* Only these have the same result whichever way a Lua integer's 64 bits are read. */
static bool is_bitwise(const struct lcl_operation *operation) {
    return operation == &lcl_operations[LCL_AND] || operation == &lcl_operations[LCL_OR] ||
           operation == &lcl_operations[LCL_XOR];
}

/* The usual case, which needs no rules: the one float type of all its arrays. Else LCL_DTYPES. */
static enum lcl_dtype common_float(lua_State *L, const struct lcl_operation *operation,
                                   const struct lcl_term *terms) {
    enum lcl_dtype type = LCL_DTYPES;
    for (unsigned i = operation->rule == LCL_CHOOSES; i < ARITY(operation); i++) {
        if (!terms[i].node && lua_istable(L, terms[i].index)) return LCL_DTYPES;
        if (!terms[i].node || terms[i].node->view.type == type) continue;
        if (type != LCL_DTYPES || !lcl_is_float(terms[i].node->view.type)) return LCL_DTYPES;
        type = terms[i].node->view.type;
    }
    return type;
}

static void check_defined(lua_State *L, const struct lcl_operation *operation,
                          enum lcl_dtype type) {
    if (*lcl_operation_code(operation, type, type, 0)) return;
    if (lcl_is_complex(type) &&
        (operation->rule == LCL_TESTS || operation == &lcl_operations[LCL_MINIMUM] ||
         operation == &lcl_operations[LCL_MAXIMUM]))
        lcl_refuse_order(L, type);
    lcl_error(L, "'%s' is not defined for %s arrays; %s",
              operation->symbol ? operation->symbol : operation->name, lcl_dtype_name(type),
              type == LCL_BOOL        ? "use ~ for not and xor, or :astype"
              : *operation->for_float ? "it takes real numbers"
                                      : "it takes integers");
}

/* Each operation on halves is one on floats, whose result is rounded. */
static struct lcl_node *apply_to_halves(lua_State *L, struct lcl_context *context,
                                        const struct lcl_operation *operation,
                                        const struct lcl_term *terms, struct lcl_node **halves) {
    struct lcl_term floats[3] = {0};
    int top = lua_gettop(L);
    for (unsigned i = 0; i < ARITY(operation); i++) {
        if (terms[i].node) floats[i].node = lcl_convert(L, halves[i], LCL_FLOAT32);
        if (terms[i].node) continue;
        lcl_push_element(L, LCL_FLOAT16, halves[i]->element);
        floats[i].index = lua_gettop(L);
    }
    struct lcl_node *node = lcl_apply_terms(L, context, operation, floats);
    lua_settop(L, top);
    return node->view.type == LCL_FLOAT32 ? lcl_convert(L, node, LCL_FLOAT16) : node;
}

struct lcl_node *lcl_apply_terms(lua_State *L, struct lcl_context *context,
                                 const struct lcl_operation *operation,
                                 const struct lcl_term *terms) {
    struct lcl_node *inputs[3] = {0};
    const unsigned arity = LCL_MAX(ARITY(operation), 1);
    enum lcl_dtype type = common_float(L, operation, terms);
    if (type == LCL_DTYPES && operation->symbol && operation->arity == 2) {
        struct lcl_node *exact =
            lcl_apply_exactly(L, context, (enum lcl_operator)(operation - lcl_operations), terms);
        if (exact) return exact;
    }
    if (type == LCL_DTYPES)
        type = working_type(context, operation->rule, promoted_type(L, context, operation, terms));
    check_defined(L, operation, type);
    for (unsigned i = 0; i < arity; i++) {
        bool is_condition = operation->rule == LCL_CHOOSES && i == 0;
        if (type == LCL_UINT64 && !terms[i].node && !is_condition && !is_bitwise(operation))
            lcl_refuse_negative(L, terms[i].index, "operand");
        inputs[i] = typed_term(L, &terms[i], is_condition ? LCL_BOOL : type);
    }
    if (type == LCL_FLOAT16 && !operation->for_half)
        return apply_to_halves(L, context, operation, terms, inputs);
    if (arity == 2 && !terms[1].node && !lua_istable(L, terms[1].index))
        operation = lcl_simplify_power(operation, lua_tonumber(L, terms[1].index), inputs);
    return lcl_elementwise(L, operation, result_type(operation, type), inputs, arity);
}

struct lcl_node *lcl_apply(lua_State *L, struct lcl_context *context, enum lcl_operator which,
                           struct lcl_node *a, struct lcl_node *b, struct lcl_node *c) {
    const struct lcl_term terms[] = {{a, 0}, {b, 0}, {c, 0}};
    return lcl_apply_terms(L, context, &lcl_operations[which], terms);
}

bool lcl_is_plain(const struct lcl_operation *operation) {
    return *operation->for_float && operation->rule != LCL_CHOOSES && !lcl_is_power(operation);
}

struct lcl_node *lcl_try_plainly(const struct lcl_operation *operation,
                                 const struct lcl_view *operand, struct lcl_node *const *inputs) {
    struct lcl_node *node =
        lcl_try_node(inputs[0]->object.state, LCL_OPERATION, result_type(operation, operand->type),
                     &operand->shape, inputs, operation->arity);
    if (node) node->operation = operation;
    return node;
}
