/* Programs. A program and its kernels live and die together. */
#ifndef LCL_PROGRAM_PROGRAM_H
#define LCL_PROGRAM_PROGRAM_H

#include "program/signature.h"

/* How to build an executable: from one source, or by compiling several and linking them. */
struct lcl_recipe {
    struct lcl_object object;
    struct lcl_list sources;
    char *link_options; /* NULL for the first way */
};

struct lcl_recipe *lcl_recipe_new(lua_State *L, const char *link_options);

struct lcl_program {
    struct lcl_object object;
    cl_program handle;
    struct lcl_context *context;
    char *name;
    struct lcl_text *log;
    struct lcl_list sources;   /* for a compiled unit or a library: what it was made from */
    struct lcl_recipe *recipe; /* for later questions to the compiler; NULL without a source */
    bool executable;
    struct lcl_kernel **kernels; /* members, sorted by name */
    size_t kernel_count;
};

extern const struct lcl_class lcl_program_class;
extern const struct lcl_function lcl_build_functions[], lcl_binary_functions[];

/* A pinned program with no handle yet. */
struct lcl_program *lcl_program_new(lua_State *L, struct lcl_context *context, const char *name);

/* Makes it executable, with a kernel for each signature. */
void lcl_program_add_kernels(lua_State *L, struct lcl_program *program,
                             const struct lcl_list *signatures);

/* Raises an error that lists the kernels if there is none of this name. */
struct lcl_kernel *lcl_program_kernel(lua_State *L, const struct lcl_program *program,
                                      const char *name);

/* Each of these gives the program its handle and returns the driver's verdict. */
struct lcl_status lcl_try_build(lua_State *L, struct lcl_program *program,
                                const struct lcl_source *source, bool only_compile);
/* The first build of a source, which settles the structs that it declares itself. */
struct lcl_status lcl_try_first_build(lua_State *L, struct lcl_program *program,
                                      struct lcl_source *source, bool only_compile);
struct lcl_status lcl_try_link(lua_State *L, struct lcl_program *program,
                               struct lcl_program *const *inputs, size_t count,
                               const char *options);

/* Keeps the log of a build that began at `started`, and raises with it unless the build succeeded.
 * `source` may be NULL. */
void lcl_conclude_build(lua_State *L, struct lcl_program *program, const struct lcl_source *source,
                        struct lcl_status status, double started);

/* Builds, or raises with the log. The program has no kernels yet. */
struct lcl_program *lcl_build(lua_State *L, struct lcl_context *context, struct lcl_source *source,
                              const char *name);

/* If a unit fails, the program gets its log. */
struct lcl_status lcl_try_recipe(lua_State *L, struct lcl_program *program,
                                 const struct lcl_recipe *recipe);

/* As lcl_conclude_build, for such a build. Returns the signatures, resolved. */
struct lcl_list *lcl_conclude_executable(lua_State *L, struct lcl_program *program,
                                         struct lcl_recipe *recipe, struct lcl_status status,
                                         double started);

/* Builds a source from lcl_source_from_options into `program`, or raises with the log. Returns its
 * signatures, resolved. */
struct lcl_list *lcl_build_executable(lua_State *L, struct lcl_program *program,
                                      struct lcl_source *source);

/* The logs of its devices, as the driver gives them. */
const char *lcl_driver_log(lua_State *L, const struct lcl_program *program);

/* Asks the compiler what the unknown type names in `signatures` are. */
void lcl_resolve_types(lua_State *L, struct lcl_context *context, const struct lcl_list *signatures,
                       const struct lcl_recipe *recipe);

/* program:binary, in binary.c. */
int lcl_program_binary(lua_State *L);

void lcl_open_programs(lua_State *L);

#endif
