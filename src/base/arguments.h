/* Checks for plain arguments and option tables. `what` names the argument in errors. */
#ifndef LCL_BASE_ARGUMENTS_H
#define LCL_BASE_ARGUMENTS_H

#include "base/common.h"

/* No length, size or position may pass this, so sums and small multiples cannot overflow. */
#define LCL_MAX_SIZE ((size_t)1 << 48)
/* The most items in a list of objects, sources or options. */
#define LCL_MAX_LIST ((size_t)1 << 24)

#define LCL_IDENTIFIER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Describes any value for an error, without running its metamethods. */
const char *lcl_show(lua_State *L, int index);

/* Raises "`what`: expected `expected`, got ...". */
_Noreturn void lcl_expected(lua_State *L, int index, const char *what, const char *expected);

bool lcl_is_word(lua_State *L, int index, const char *word);

/* True for a number with an exact integer value. A string is never a number. */
static inline bool lcl_to_integer(lua_State *L, int index, lua_Integer *value) {
    int exact = 0;
    *value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &exact) : 0;
    return exact;
}

lua_Integer lcl_check_integer(lua_State *L, int index, const char *what, lua_Integer low,
                              lua_Integer high);
size_t lcl_check_size(lua_State *L, int index, const char *what);
lua_Number lcl_check_number(lua_State *L, int index, const char *what);

/* A string with no zero byte in it. */
const char *lcl_check_text(lua_State *L, int index, const char *what);

/* An identifier of OpenCL C. */
const char *lcl_check_identifier(lua_State *L, int index, const char *what);

/* The length of the list at `index`, which may not pass `limit` or have items beyond it. */
size_t lcl_check_list(lua_State *L, int index, const char *what, size_t limit);

/* Reads the first `count` items of a table, each at least `low`. Returns `count`. */
unsigned lcl_check_sizes(lua_State *L, int index, const char *what, size_t low, size_t *out,
                         unsigned count);

/* Reads a number, or a list of one to three, each at least `low`. Returns how many there were. */
unsigned lcl_check_triple(lua_State *L, int index, const char *what, size_t low, size_t out[3]);

/* A position among `length` items, which may count from the end, as an offset from 0. The first
 * gives `length` or more for one that is out of range. */
static inline size_t lcl_offset_of(lua_Integer position, size_t length) {
    return (size_t)position + (position < 0 ? length : SIZE_MAX);
}

size_t lcl_check_position(lua_State *L, int index, const char *what, size_t length);

/* The positions at `index` and `index + 1`, as string.sub takes them but never clamped. */
void lcl_check_range(lua_State *L, int index, size_t length, size_t *first, size_t *count);

/* a * b, or an error if that passes LCL_MAX_SIZE. */
size_t lcl_multiply(lua_State *L, size_t a, size_t b);

/* Checks a table of options against its NULL-terminated keys, and lets `positional` list items
 * pass. Returns its index, or 0 if there is none; the functions below take either. */
int lcl_check_keys(lua_State *L, int index, const char *const keys[], unsigned positional);
#define LCL_OPTIONS(L, index, ...)                                                                 \
    lcl_check_keys(L, index, (const char *const[]){__VA_ARGS__, NULL}, 0)

/* The same check of a table at an absolute index, which also tells what the table itself has. */
struct lcl_entries {
    uint64_t named;       /* a bit for each of the keys */
    unsigned items, last; /* how many positions, and the highest */
};
struct lcl_entries lcl_check_entries(lua_State *L, int index, const char *const keys[],
                                     unsigned positional);

/* Whether it is a table with names in it and no items, and so options in place of a list. */
bool lcl_is_option_table(lua_State *L, int index);

/* Pushes the option and returns true, unless it is nil or false. */
bool lcl_option(lua_State *L, int options, const char *key);
bool lcl_option_flag(lua_State *L, int options, const char *key, bool fallback);

/* As lcl_check_triple; gives 0 and leaves `out` alone if the option is absent. */
unsigned lcl_option_triple(lua_State *L, int options, const char *key, size_t low, size_t out[3]);

#endif
