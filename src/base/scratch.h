/* Memory and text that last until the running call ends, however it ends. */
#ifndef LCL_BASE_SCRATCH_H
#define LCL_BASE_SCRATCH_H

#include "base/object.h"

#include <stdarg.h>

/* Zeroed room for `count` items. */
void *lcl_scratch(lua_State *L, size_t count, size_t item_size);

/* An empty list. */
struct lcl_list *lcl_scratch_list(lua_State *L);

/* A growing string; `data` always ends in a zero byte. Take a reference to keep it longer. */
struct lcl_text {
    struct lcl_object object;
    char *data;
    size_t size, capacity;
};

struct lcl_text *lcl_text_new(lua_State *L);
void lcl_text_add(lua_State *L, struct lcl_text *text, const void *bytes, size_t size);
void lcl_text_printf(lua_State *L, struct lcl_text *text, const char *format, ...) LCL_PRINTF(3);
void lcl_text_vprintf(lua_State *L, struct lcl_text *text, const char *format, va_list arguments);

/* Adds `item` to a list of items that are separated by commas. */
void lcl_text_list(lua_State *L, struct lcl_text *text, const char *item);

/* A whole file, or NULL with errno set. */
struct lcl_text *lcl_text_read(lua_State *L, const char *path, size_t limit);

char *lcl_format(lua_State *L, const char *format, ...) LCL_PRINTF(2);

/* A malloc'd copy, for an object to own. */
char *lcl_copy_string(lua_State *L, const char *string);

/* FNV-1a, continued from `hash`; start from LCL_HASH_START. Stored binaries depend on it. */
#define LCL_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t lcl_hash(uint64_t hash, const void *bytes, size_t size);

#endif
