/* A call of a reduction, and the options that scans have in common with one. */
#ifndef LCL_ARRAY_API_REDUCTIONS_H
#define LCL_ARRAY_API_REDUCTIONS_H

#include "array/api/array.h"
#include "array/graph/reduction.h"

struct lcl_request {
    lua_State *L;
    struct lcl_array *array;
    struct lcl_context *context;
    struct lcl_node *node;
    struct lcl_reduction reduction;
    bool has_axis;
    size_t count; /* of the elements in each result */
    int options;
};

/* Reads the array at index 1, and after it an axis or options, which may have these other keys. */
struct lcl_request lcl_read_request(lua_State *L, enum lcl_fold fold, const char *key,
                                    const char *second_key);

static inline bool lcl_gives_array(const struct lcl_request *request) {
    return request->has_axis || request->reduction.keep;
}

struct lcl_node *lcl_reduce_as(const struct lcl_request *request, enum lcl_dtype type);

/* Pushes an array or, after waiting, a Lua value. */
int lcl_push_reduced(const struct lcl_request *request, struct lcl_node *node);

/* Where `node` is NaN, if the options say to skip those; else NULL. */
struct lcl_node *lcl_skipped(lua_State *L, int options, struct lcl_context *context,
                             struct lcl_node *node);

/* Makes `*node` the terms of a sum or a product, by the options `skip_nan` and `type`. Returns the
 * result's type. */
enum lcl_dtype lcl_read_terms(lua_State *L, int options, struct lcl_context *context,
                              enum lcl_fold fold, struct lcl_node **node);

/* `node` as one value for each element of `shape`. It is broadcast, except that a line lies along
 * `axes`, if those are one bit. */
struct lcl_node *lcl_beside(lua_State *L, struct lcl_node *node, const char *what,
                            const struct lcl_shape *shape, unsigned axes);

#endif
