/* Files that are closed when the running call ends, and that are replaced whole or not at all. */
#ifndef LCL_FILES_FILE_H
#define LCL_FILES_FILE_H

#include "base/scratch.h"

#include <stdio.h>

struct lcl_file {
    struct lcl_object object;
    FILE *stream;
    const char *verb, *path; /* for errors */
    char *draft;             /* what is being written, until it is renamed or removed */
    char *target;
    bool replaces;
};

/* Both give pinned files. A created one takes the place of `path` only at lcl_file_commit. */
struct lcl_file *lcl_file_open(lua_State *L, const char *path);
struct lcl_file *lcl_file_create(lua_State *L, const char *path);
void lcl_file_commit(lua_State *L, struct lcl_file *file);

_Noreturn void lcl_file_fail(lua_State *L, const struct lcl_file *file, const char *reason);

/* Raises with errno's reason, unless `succeeded`. */
void lcl_file_ensure(lua_State *L, const struct lcl_file *file, bool succeeded);

#endif
