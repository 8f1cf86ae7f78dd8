#include "array/kernels/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* setenv may free the list that a driver's thread is reading, so the environment is swapped for a
 * longer copy, which for the same reason is kept. Of two settings of a name, the first counts. */
static void *open_library(struct lcl_library *library) {
    char **own = environ;
    if (library->setting) {
        size_t count = 0;
        while (own && own[count]) count++;
        char **copy = calloc(count + 2, sizeof *copy);
        for (size_t i = 0; copy && i <= count; i++)
            copy[i] = i < count ? own[i] : (char *)library->setting;
        if (copy) environ = library->environment = copy;
    }
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    if (library->environment && environ == library->environment) environ = own;
    return handle;
}

/* A missing library is looked for only once. */
bool lcl_library_load(struct lcl_library *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!library->tried) {
        void *handle = open_library(library);
        bool found = handle;
        for (size_t i = 0; found && i < LCL_MAX_ROUTINES && library->names[i]; i++)
            found = (library->routines[i] = dlsym(handle, library->names[i]));
        if (!found) (void)snprintf(library->problem, sizeof library->problem, "%s", dlerror());
        library->tried = true;
    }
    pthread_mutex_unlock(&lock);
    return !*library->problem;
}

void lcl_library_require(lua_State *L, struct lcl_library *library,
                         const struct lcl_library *other) {
    if (lcl_library_load(library)) return;
    if (other)
        lcl_error(L,
                  "this needs the %s or the %s library; on Debian or Ubuntu, install %s or %s (%s)",
                  other->title, library->title, other->package, library->package, other->problem);
    lcl_error(L, "this needs the %s library; on Debian or Ubuntu, install %s (%s)", library->title,
              library->package, library->problem);
}
