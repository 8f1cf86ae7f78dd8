/* Operators and element-wise functions, which only add to the graph. */
#include "array/api/array.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "runtime/scope.h"

enum { MOST_OPERANDS = 3 };

static bool is_operator(const struct lcl_operation *operation) {
    return *operation->name == '_';
}

/* Lua gives a unary operator its operand twice. */
static int most_arguments(const struct lcl_operation *operation) {
    return is_operator(operation) ? 2 : (int)operation->arity;
}

static bool is_scalar(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TNUMBER || lua_isboolean(L, index) ||
           lcl_is_complex_value(L, index);
}

/* Reads `count` operands from index 1 on, and returns their context. */
static struct lcl_context *check_terms(lua_State *L, struct lcl_term *terms, unsigned count) {
    static const char *const names[] = {"operand 1", "operand 2", "operand 3"};
    struct lcl_context *context = NULL;
    for (unsigned i = 0; i < LCL_MIN(count, LCL_COUNT(names)); i++) {
        int index = (int)i + 1;
        terms[i] = (struct lcl_term){NULL, index};
        if (is_scalar(L, index)) continue;
        struct lcl_array *array = lcl_test(L, index, &lcl_array_class, names[i]);
        if (!array) lcl_expected(L, index, names[i], "an array or a number");
        if (context) lcl_check_context(L, array->context, context, names[i]);
        context = array->context;
        terms[i].node = lcl_array_node(L, array);
    }
    return context ? context : lcl_current_queue(L)->context;
}

static int push_operation(lua_State *L, const struct lcl_operation *operation) {
    struct lcl_term terms[MOST_OPERANDS];
    struct lcl_context *context = check_terms(L, terms, operation->arity);
    return lcl_push_node(L, context, lcl_apply_terms(L, context, operation, terms));
}

/* Upvalue 2 is the operation. */
static int operate(lua_State *L) {
    return push_operation(L, lua_touserdata(L, lua_upvalueindex(2)));
}

/* Finds the wrappers of the operands that are not numbers. Returns the first one's array, if they
 * are all of one type, shape and context. */
static const struct lcl_array *find_alike(lua_State *L, const struct lcl_wrapper **wrappers,
                                          unsigned count) {
    const struct lcl_array *first = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!(wrappers[i] = lcl_to_open_wrapper(L, (int)i + 1))) {
            if (lua_type(L, (int)i + 1) == LUA_TNUMBER) continue;
            return NULL;
        }
        if (wrappers[i]->class != &lcl_array_class) return NULL;
        const struct lcl_array *array = (struct lcl_array *)wrappers[i]->object;
        if (!first)
            first = array;
        else if (array->view.type != first->view.type || array->context != first->context ||
                 !lcl_same_shape(&array->view.shape, &first->view.shape))
            return NULL;
    }
    return first;
}

static bool needs_no_rules(const struct lcl_operation *operation, enum lcl_dtype type) {
    return type == LCL_FLOAT32 || type == LCL_FLOAT64 ||
           (lcl_is_complex(type) && operation->for_complex);
}

static struct lcl_node *try_number(lua_State *L, int index, const struct lcl_array *like) {
    enum lcl_dtype type = like->view.type;
    struct lcl_node *node = lcl_try_node(like->object.state, LCL_CONSTANT, type, NULL, NULL, 0);
    if (node) lcl_pack_scalar(L, index, lcl_dtypes[type].stored, &node->bits);
    return node;
}

static struct lcl_array *try_operation(lua_State *L, const struct lcl_operation *operation,
                                       const struct lcl_wrapper *const *wrappers,
                                       const struct lcl_array *first, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (wrappers[i] && !wrappers[i]->object) return NULL; /* a finalizer has released it */
    struct lcl_node *inputs[MOST_OPERANDS];
    unsigned made = 0;
    while (made < count &&
           (inputs[made] = wrappers[made]
                               ? lcl_try_array_node((struct lcl_array *)wrappers[made]->object)
                               : try_number(L, (int)made + 1, first)))
        made++;
    struct lcl_node *node = made == count ? lcl_try_plainly(operation, &first->view, inputs) : NULL;
    while (made) lcl_unref(inputs[--made]);
    struct lcl_array *result = node ? lcl_try_deferred(first->context, node) : NULL;
    lcl_unref(node);
    return result;
}

static int operate_quickly(lua_State *L) {
    const struct lcl_state *state = lcl_state(L);
    const struct lcl_operation *operation =
        lua_touserdata(L, lua_upvalueindex(LCL_GUARD_UPVALUES + 1));
    const struct lcl_wrapper *wrappers[MOST_OPERANDS];
    unsigned count = LCL_MIN(operation->arity, MOST_OPERANDS);
    const struct lcl_array *first = lcl_usable(state) && lua_gettop(L) == most_arguments(operation)
                                        ? find_alike(L, wrappers, count)
                                        : NULL;
    if (!first || !needs_no_rules(operation, first->view.type)) return lcl_guard(L);
    struct lcl_wrapper *blank = lcl_push_blank(L, state, &lcl_array_class);
    struct lcl_array *result = try_operation(L, operation, wrappers, first, count);
    if (result) {
        lcl_fill_blank(L, blank, result);
        return 1;
    }
    lua_pop(L, 1);
    return lcl_guard(L);
}

static const struct lcl_name named_operators[] = {
    {"idiv", LCL_FLOOR_DIVIDE},  {"band", LCL_AND}, {"bor", LCL_OR},
    {"bxor", LCL_XOR},           {"bnot", LCL_NOT}, {"lshift", LCL_SHIFT_LEFT},
    {"rshift", LCL_SHIFT_RIGHT}, {NULL, 0}};

void lcl_open_operations(lua_State *L, int metatable, int functions) {
    for (const struct lcl_operation *operation = lcl_operations; operation->name; operation++) {
        struct lcl_function function = {NULL, operate, most_arguments(operation)};
        if (!is_operator(operation)) function.name = lcl_format(L, "array.%s", operation->name);
        lua_pushlightuserdata(L, (void *)operation);
        if (lcl_is_plain(operation)) lua_pushvalue(L, -1);
        lcl_push_function(L, function, 1);
        if (lcl_is_plain(operation)) lcl_add_fast_path(L, operate_quickly, 1);
        lua_setfield(L, is_operator(operation) ? metatable : functions, operation->name);
    }
    for (const struct lcl_name *named = named_operators; named->name; named++) {
        const struct lcl_operation *operation = &lcl_operations[named->value];
        lua_pushlightuserdata(L, (void *)operation);
        lcl_push_function(L,
                          (struct lcl_function){lcl_format(L, "array.%s", named->name), operate,
                                                (int)operation->arity},
                          1);
        lua_setfield(L, functions, named->name);
    }
}

/* These two take the place of their rows' functions, to take a second operand as Lua's do. */
static int arc_tangent(lua_State *L) {
    return push_operation(L, &lcl_operations[lua_isnoneornil(L, 2) ? LCL_ATAN : LCL_ATAN2]);
}

static int logarithm(lua_State *L) {
    if (lua_isnoneornil(L, 2)) return push_operation(L, &lcl_operations[LCL_LOG]);
    lua_Number base = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
    return push_operation(L, base == 2    ? &lcl_operations[LCL_LOG2]
                             : base == 10 ? &lcl_operations[LCL_LOG10]
                                          : &lcl_logarithm_to_base);
}

/* A bound that is nil, or an integer beyond the array's type on its own side, changes nothing. */
static struct lcl_node *bound(lua_State *L, struct lcl_array *array, struct lcl_node *node,
                              int index, enum lcl_operator which) {
    uint64_t bits;
    if (lua_isnoneornil(L, index)) return node;
    if (lua_isinteger(L, index) && array->view.type != LCL_BOOL &&
        (lua_tointeger(L, index) < 0) == (which == LCL_MAXIMUM) &&
        !lcl_to_element(L, index, array->view.type, &bits))
        return node;
    const char *what = which == LCL_MAXIMUM ? "low" : "high";
    struct lcl_term terms[] = {{node, 0}, {NULL, index}};
    const struct lcl_array *other = lcl_test(L, index, &lcl_array_class, what);
    if (other) terms[1].node = lcl_check_value(L, index, what, array->context, other->view.type);
    if (!other && lua_type(L, index) != LUA_TNUMBER)
        lcl_expected(L, index, what, "an array, a number or nil");
    return lcl_apply_terms(L, array->context, &lcl_operations[which], terms);
}

static int clamp(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_node *raised = bound(L, array, lcl_array_node(L, array), 2, LCL_MAXIMUM);
    return lcl_push_node(L, array->context, bound(L, array, raised, 3, LCL_MINIMUM));
}

static int astype(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_dtype type = lcl_check_dtype(L, 2, array->context);
    return lcl_push_node(L, array->context, lcl_convert(L, lcl_array_node(L, array), type));
}

/* Numbers alone give a Lua value, which takes the precision of the arrays that it meets. */
static int make_complex(lua_State *L) {
    struct lcl_term terms[2];
    if (lua_type(L, 1) == LUA_TNUMBER && lua_type(L, 2) == LUA_TNUMBER) {
        lcl_push_element(L, LCL_COMPLEX128, (double[]){lua_tonumber(L, 1), lua_tonumber(L, 2)});
        return 1;
    }
    struct lcl_context *context = check_terms(L, terms, 2);
    return lcl_push_node(L, context, lcl_apply_terms(L, context, &lcl_pairing, terms));
}

static int copy(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    return lcl_push_node(L, array->context, lcl_array_node(L, array));
}

static int result_type(lua_State *L) {
    struct lcl_context *context = NULL;
    unsigned types = 0;
    int count = lua_gettop(L);
    for (int i = 1; i <= count; i++) {
        const struct lcl_array *array = lcl_test(L, i, &lcl_array_class, "argument");
        if (array)
            context = array->context, types |= 1U << array->view.type;
        else if (lua_type(L, i) == LUA_TSTRING)
            types |= 1U << lcl_check_dtype(L, i, NULL);
        else if (!is_scalar(L, i))
            lcl_expected(L, i, lcl_format(L, "argument %d", i), "an array, a type or a number");
    }
    if (!types) lcl_error(L, "at least one argument must be an array or a type");
    if (!context) context = lcl_current_queue(L)->context;
    enum lcl_dtype type = lcl_promote_all(types, context);
    for (int i = 1; i <= count; i++) {
        if (!is_scalar(L, i)) continue;
        struct lcl_node *zero = lcl_constant(L, type, 0);
        const struct lcl_term terms[] = {{lcl_constant(L, LCL_BOOL, 0), 0}, {zero, 0}, {NULL, i}};
        type = lcl_apply_terms(L, context, &lcl_operations[LCL_WHERE], terms)->view.type;
    }
    lua_pushstring(L, lcl_dtype_name(type));
    return 1;
}

const struct lcl_function lcl_elementwise_makers[] = {{"result_type", result_type, LCL_VARIADIC},
                                                      {0}};

const struct lcl_function lcl_elementwise_functions[] = {{"clamp", clamp, 3},
                                                         {"complex", make_complex, 2},
                                                         {"astype", astype, 2},
                                                         {"copy", copy, 1},
                                                         {"atan", arc_tangent, 2},
                                                         {"log", logarithm, 2},
                                                         {0}};
