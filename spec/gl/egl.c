/* Headless OpenGL for the specs: `require "spec.egl"`.
 *
 *   egl.use([api])        makes this process's "gl" or "es" context current, or none; gives true,
 *                         or false if there is no such context
 *   egl.call(name, ...)   calls an OpenGL function with integers and strings
 *   egl.get(size, name, ...)   the same, with a last argument that receives `size` bytes
 *   egl.RGBA8 and so on   constants, from OpenGL's own headers */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <lauxlib.h>
#include <stdint.h>
#include <string.h>

static int use(lua_State *L) {
    static const char *const names[] = {"gl", "es", "none", NULL};
    static const EGLint versions[][5] = {
        {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE},
        {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE}};
    static EGLContext contexts[3];
    int api = luaL_checkoption(L, 1, "none", names);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (api < 2 && !contexts[api] && eglInitialize(display, NULL, NULL) &&
        eglBindAPI(api ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
        contexts[api] = eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, versions[api]);
    lua_pushboolean(L, eglMakeCurrent(display, NULL, NULL, contexts[api]) && contexts[api]);
    return 1;
}

/* Linux's calling conventions pass every integer and pointer in a word, and ignore extra ones. */
typedef intptr_t word;
typedef word gl_function(word, word, word, word, word, word, word, word, word);

static word invoke(lua_State *L, int first, int last, void *out) {
    word a[9] = {0};
    int count = last - first;
    luaL_argcheck(L, count + (out != NULL) <= 9, first, "too many arguments");
    for (int i = 0, at = first + 1; i < count; i++, at++)
        a[i] =
            lua_type(L, at) == LUA_TSTRING ? (word)lua_tostring(L, at) : luaL_checkinteger(L, at);
    if (out) a[count] = (word)out;
    gl_function *function = (gl_function *)eglGetProcAddress(luaL_checkstring(L, first));
    return function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
}

static int call(lua_State *L) {
    lua_pushinteger(L, (GLuint)invoke(L, 1, lua_gettop(L), NULL));
    return 1;
}

static int get(lua_State *L) {
    int last = lua_gettop(L);
    size_t size = (size_t)luaL_checkinteger(L, 1);
    void *out = memset(lua_newuserdatauv(L, size, 0), 0, size);
    invoke(L, 2, last, out);
    lua_pushlstring(L, out, size);
    return 1;
}

static void set(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

#define ONE(name) set(L, #name, GL_##name)
#define FAMILY(suffix) ONE(R##suffix), ONE(RG##suffix), ONE(RGBA##suffix)
#define BOTH_WAYS(name) ONE(PACK_##name), ONE(UNPACK_##name)
#define TARGET(name) ONE(name), ONE(name##_BINDING)

int luaopen_spec_egl(lua_State *L) {
    static const luaL_Reg functions[] = {{"use", use}, {"call", call}, {"get", get}, {NULL, NULL}};
    luaL_newlib(L, functions);
    FAMILY(8), FAMILY(16), FAMILY(16F), FAMILY(32F), FAMILY(8I), FAMILY(8UI), FAMILY(16I);
    FAMILY(16UI), FAMILY(32I), FAMILY(32UI), ONE(RGB8), ONE(SRGB8_ALPHA8);
    ONE(RED), ONE(RG), ONE(RGB), ONE(RGBA), ONE(RED_INTEGER), ONE(RG_INTEGER), ONE(RGBA_INTEGER);
    ONE(BYTE), ONE(UNSIGNED_BYTE), ONE(SHORT), ONE(UNSIGNED_SHORT), ONE(INT), ONE(UNSIGNED_INT);
    ONE(FLOAT), ONE(HALF_FLOAT);
    BOTH_WAYS(ALIGNMENT), BOTH_WAYS(ROW_LENGTH), BOTH_WAYS(SKIP_ROWS), BOTH_WAYS(SKIP_PIXELS);
    BOTH_WAYS(SWAP_BYTES);
    TARGET(ARRAY_BUFFER), TARGET(COPY_READ_BUFFER), TARGET(COPY_WRITE_BUFFER);
    TARGET(PIXEL_PACK_BUFFER), TARGET(PIXEL_UNPACK_BUFFER), TARGET(READ_FRAMEBUFFER);
    ONE(TEXTURE_2D), ONE(TEXTURE_BINDING_2D), ONE(TEXTURE_3D), ONE(COLOR_ATTACHMENT0);
    ONE(DYNAMIC_DRAW), ONE(MAP_READ_BIT), ONE(FRAMEBUFFER), ONE(COLOR);
    return 1;
}
