#include "base/fields.h"

#include "base/scratch.h"

#include <string.h>

static bool answered(lua_State *L, struct lcl_status status) {
    if (status.code == CL_INVALID_VALUE || status.code == CL_INVALID_OPERATION) return false;
    lcl_ensure(L, status);
    return true;
}

void *lcl_ask(lua_State *L, lcl_query *ask, void *self, cl_uint query, size_t *size) {
    size_t needed = 0;
    if (!answered(L, ask(L, self, query, 0, NULL, &needed))) return NULL;
    void *answer = lcl_scratch(L, needed + 1, 1);
    if (needed) lcl_ensure(L, ask(L, self, query, needed, answer, NULL));
    if (size) *size = needed;
    return answer;
}

static char *trim(char *string) {
    for (size_t size = strlen(string); size && strchr(" \t\r\n", string[size - 1]); size--)
        string[size - 1] = '\0';
    return string;
}

const char *lcl_ask_string(lua_State *L, lcl_query *ask, void *self, cl_uint query) {
    char *string = lcl_ask(L, ask, self, query, NULL);
    return string ? trim(string) : "";
}

static bool ask_integer(lua_State *L, lcl_query *ask, void *self, cl_uint query, cl_ulong *value) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } answer = {.wide = 0};
    size_t size = 0;
    if (!answered(L, ask(L, self, query, sizeof answer, &answer, &size))) return false;
    *value = size == sizeof answer.narrow ? answer.narrow : answer.wide;
    return true;
}

cl_ulong lcl_ask_integer(lua_State *L, lcl_query *ask, void *self, cl_uint query) {
    cl_ulong value = 0;
    ask_integer(L, ask, self, query, &value);
    return value;
}

void lcl_push_sizes(lua_State *L, const size_t *sizes, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, (lua_Integer)sizes[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_enums(lua_State *L, const struct lcl_name *names, const intptr_t *values,
                       size_t count) {
    lua_newtable(L);
    for (size_t i = 0; i < count && values[i]; i++) {
        lcl_push_name(L, names, (cl_ulong)values[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_versions(lua_State *L, const cl_name_version *items, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        cl_version version = items[i].version;
        lua_createtable(L, 0, 2);
        lua_pushlstring(L, items[i].name, strnlen(items[i].name, sizeof items[i].name));
        lua_setfield(L, -2, "name");
        lua_pushfstring(L, "%d.%d.%d", (int)CL_VERSION_MAJOR(version),
                        (int)CL_VERSION_MINOR(version), (int)CL_VERSION_PATCH(version));
        lua_setfield(L, -2, "version");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_scalar(lua_State *L, void *self, const struct lcl_field *field, lcl_query *ask) {
    cl_ulong value;
    if (!ask_integer(L, ask, self, field->query, &value))
        lua_pushnil(L);
    else if (field->decoding == LCL_BOOLEAN)
        lua_pushboolean(L, value != 0);
    else if (field->decoding == LCL_ENUM)
        lcl_push_name(L, field->names, value);
    else if (field->decoding == LCL_FLAGS)
        lcl_push_flags(L, field->names, value);
    else
        lua_pushinteger(L, (lua_Integer)value);
}

static void push_sequence(lua_State *L, void *self, const struct lcl_field *field, lcl_query *ask) {
    size_t size;
    void *answer = lcl_ask(L, ask, self, field->query, &size);
    if (!answer)
        lua_pushnil(L);
    else if (field->decoding == LCL_STRING)
        lua_pushstring(L, trim(answer));
    else if (field->decoding == LCL_SIZES)
        lcl_push_sizes(L, answer, size / sizeof(size_t));
    else if (field->decoding == LCL_ENUMS)
        push_enums(L, field->names, answer, size / sizeof(intptr_t));
    else
        push_versions(L, answer, size / sizeof(cl_name_version));
}

void lcl_push_field(lua_State *L, void *self, const struct lcl_field *field, lcl_query *ask) {
    if (field->push) {
        field->push(L, self);
        return;
    }
    switch (field->decoding) {
    case LCL_INTEGER:
    case LCL_BOOLEAN:
    case LCL_ENUM:
    case LCL_FLAGS: push_scalar(L, self, field, ask); break;
    default: push_sequence(L, self, field, ask);
    }
}
