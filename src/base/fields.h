/* Properties as data: one row for each, and one decoder for every driver query. */
#ifndef LCL_BASE_FIELDS_H
#define LCL_BASE_FIELDS_H

#include "base/error.h"
#include "base/names.h"

enum lcl_decoding {
    LCL_INTEGER,
    LCL_BOOLEAN,
    LCL_STRING,
    LCL_SIZES,    /* a list of size_t */
    LCL_ENUM,     /* one of `names` */
    LCL_ENUMS,    /* a list of intptr_t, each one of `names` */
    LCL_FLAGS,    /* a set of `names` */
    LCL_VERSIONS, /* cl_name_version items, as a list of {name =, version =} */
};

/* A driver query, or a function that pushes the value. Both find the object's wrapper at index 1,
 * and at index 2 the argument of info(): nil, or the device that was asked about. */
struct lcl_field {
    const char *name;
    cl_uint query;
    enum lcl_decoding decoding;
    const struct lcl_name *names;
    void (*push)(lua_State *L, void *self);
    bool unlisted; /* left out of info(), because reading it waits or may raise */
};

/* Has the form of the clGet*Info calls. */
typedef struct lcl_status lcl_query(lua_State *L, void *self, cl_uint query, size_t size,
                                    void *value, size_t *actual_size);

/* Defines an lcl_query for a struct whose member `handle` the driver call takes. */
#define LCL_DEFINE_QUERY(name, type, function)                                                     \
    static struct lcl_status name(lua_State *L, void *self, cl_uint query, size_t size,            \
                                  void *value, size_t *actual_size) {                              \
        (void)L;                                                                                   \
        return LCL_TRY(function, ((const type *)self)->handle, query, size, value, actual_size);   \
    }

/* A query's whole answer in scratch memory, with a zero byte after it; NULL if the driver lacks it.
 * `size` may be NULL. */
void *lcl_ask(lua_State *L, lcl_query *ask, void *self, cl_uint query, size_t *size);

/* A string without its trailing blanks; "" if the driver lacks the query. */
const char *lcl_ask_string(lua_State *L, lcl_query *ask, void *self, cl_uint query);

/* An integer of any width; 0 if the driver lacks the query. */
cl_ulong lcl_ask_integer(lua_State *L, lcl_query *ask, void *self, cl_uint query);

void lcl_push_field(lua_State *L, void *self, const struct lcl_field *field, lcl_query *ask);
void lcl_push_sizes(lua_State *L, const size_t *sizes, size_t count);

#endif
