#include "gl/library.h"

#include "base/error.h"
#include "base/scratch.h"

#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { GL_VERSION = 0x1F02, GL_EXTENSIONS = 0x1F03, GL_NUM_EXTENSIONS = 0x821D, MOST_ERRORS = 16 };

static const struct window_system {
    const char *library, *context, *display, *lookup;
    cl_context_properties display_key;
} window_systems[] = {
    {"libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay", "eglGetProcAddress",
     CL_EGL_DISPLAY_KHR},
    {"libGLX.so.0", "glXGetCurrentContext", "glXGetCurrentDisplay", "glXGetProcAddressARB",
     CL_GLX_DISPLAY_KHR},
    {"libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay", "glXGetProcAddressARB",
     CL_GLX_DISPLAY_KHR},
};

typedef void *getter(void);
typedef void *finder(const char *name);

/* Fills in `gl` if this window system has a current context. */
static bool ask(const struct window_system *system, struct lcl_gl *gl) {
    void *library = dlopen(system->library, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return false;
    getter *context = (getter *)dlsym(library, system->context);
    getter *display = (getter *)dlsym(library, system->display);
    finder *find = (finder *)dlsym(library, system->lookup);
    bool current = context && display && find && context();
    if (current) {
        gl->properties[0] = CL_GL_CONTEXT_KHR;
        gl->properties[1] = (cl_context_properties)context();
        gl->properties[2] = system->display_key;
        gl->properties[3] = (cl_context_properties)display();
#define FIND(result, name, ...) gl->name = (result(*)(__VA_ARGS__))find("gl" #name);
        LCL_GL_CALLS(FIND)
    }
    dlclose(library);
    return current;
}

static void check_version(lua_State *L, struct lcl_gl *gl) {
    const char *version = gl->GetString ? gl->GetString(GL_VERSION) : NULL;
    if (!version) version = "unknown";
    gl->embedded = strstr(version, "OpenGL ES") == version;
    char *rest;
    long major = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    if (major < 3 || (major == 3 && minor < (gl->embedded ? 1 : 2)))
        lcl_error(L, "the current OpenGL context is version %s; OpenGL 3.2 or ES 3.1 is needed",
                  version);
    if (gl->embedded || 10 * major + minor >= 42) return;
    int count = 0;
    bool stores = false;
    gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (unsigned i = 0; i < (unsigned)count; i++)
        stores |= strcmp(gl->GetStringi(GL_EXTENSIONS, i), "GL_ARB_shader_image_load_store") == 0;
    if (!stores) gl->MemoryBarrier = NULL;
}

const struct lcl_gl *lcl_gl_current(lua_State *L) {
    struct lcl_gl *gl = lcl_scratch(L, 1, sizeof *gl);
    for (size_t i = 0; i < LCL_COUNT(window_systems); i++) {
        if (!ask(&window_systems[i], gl)) continue;
        check_version(L, gl);
        return gl;
    }
    lcl_error(L, "no OpenGL context is current on this thread; make one current with EGL or GLX");
}

unsigned lcl_gl_take_error(const struct lcl_gl *gl) {
    unsigned first = gl->GetError();
    /* A lost context never runs out of errors. */
    for (int i = 0; first && i < MOST_ERRORS && gl->GetError(); i++) continue;
    return first;
}

unsigned lcl_gl_swap(const struct lcl_gl *gl, void (*bind)(unsigned, unsigned), unsigned target,
                     unsigned query, unsigned id) {
    int before = 0;
    gl->GetIntegerv(query, &before);
    bind(target, id);
    return (unsigned)before;
}
