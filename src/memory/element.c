#include "memory/element.h"

#include <string.h>

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "memory/host.h"
#include "types/convert.h"
#include "types/struct.h"

#define ELEMENT "opencl.element"

/* The table holds nothing but a part, under this key, so that every access meets its metatable. */
static const char part_key;

/* The element, or a member of it at any depth. */
struct part {
    const struct lcl_type *type; /* the host array keeps it alive, so check that first */
    size_t length;               /* of a fixed array; else 0 */
    size_t offset;               /* within the element */

    /* In the element's own part only. */
    size_t start;     /* within the host array */
    uint64_t written; /* the block's, when it was read */
    char bytes[];
};

enum { VALUES = 1, HOST, WHOLE, USER_VALUES = WHOLE };

/* Turns the table of values on top into a part's table. Leaves the part, and then that. */
static struct part *wrap(lua_State *L, size_t bytes) {
    struct part *part = lua_newuserdatauv(L, sizeof *part + bytes, USER_VALUES);
    memset(part, 0, sizeof *part);
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, VALUES);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_rawsetp(L, -2, &part_key);
    luaL_setmetatable(L, ELEMENT);
    return part;
}

void lcl_push_host_element(lua_State *L, struct lcl_span *host, size_t offset) {
    const struct lcl_type *type = host->type;
    struct lcl_block *block = lcl_span_place(L, host).block;
    const char *bytes = lcl_host_bytes(L, block, host->offset + offset, type->size, LCL_READ);
    lcl_push_value(L, type, bytes);
    if (!lua_istable(L, -1)) return;
    struct part *part = wrap(L, type->size);
    *part = (struct part){type, .start = offset, .written = block->written};
    memcpy(part->bytes, bytes, type->size);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -3, HOST);
    lua_pushvalue(L, -2);
    lua_setiuservalue(L, -3, WHOLE);
}

/* The metamethods keep the part and its values just above their arguments. */
enum { KEY = 2, VALUE, PART, PART_VALUES };

static struct part *check_part(lua_State *L) {
    lua_settop(L, VALUE);
    if (!lua_istable(L, 1) || lua_rawgetp(L, 1, &part_key) != LUA_TUSERDATA ||
        lua_getiuservalue(L, PART, VALUES) != LUA_TTABLE)
        lcl_expected(L, 1, "self", "an element of a host array");
    return lua_touserdata(L, PART);
}

/* The member or item that the key names; its type is NULL if there is none. */
static struct part find_member(lua_State *L, const struct part *part) {
    const struct lcl_struct *record = part->length ? NULL : part->type->record;
    for (size_t i = 0; record && i < record->member_count; i++) {
        const struct lcl_member *member = &record->members[i];
        if (lcl_is_word(L, KEY, member->name))
            return (struct part){member->type, member->length,
                                 .offset = part->offset + member->offset};
    }
    lua_Integer position;
    if (record || !lcl_to_integer(L, KEY, &position) || position < 1 ||
        (size_t)position > (part->length ? part->length : part->type->width))
        return (struct part){0};
    const struct lcl_type *item = part->length ? part->type : lcl_scalar_type(part->type->scalar);
    return (struct part){item, .offset = part->offset + (size_t)(position - 1) * item->size};
}

/* The value on top belongs to the key. If it is a table, it becomes a part of its own. */
static int push_member(lua_State *L, const struct part *part) {
    if (!lua_istable(L, -1)) return 1;
    struct part *member = wrap(L, 0);
    for (int i = HOST; i <= WHOLE; i++) {
        lua_getiuservalue(L, PART, i);
        lua_setiuservalue(L, -3, i);
    }
    lua_getiuservalue(L, PART, HOST);
    if (lcl_to_open_wrapper(L, -1)) *member = find_member(L, part);
    lua_pop(L, 1);
    return 1;
}

static int get(lua_State *L) {
    const struct part *part = check_part(L);
    lua_pushvalue(L, KEY);
    lua_rawget(L, PART_VALUES);
    return push_member(L, part);
}

static int next_member(lua_State *L) {
    const struct part *part = check_part(L);
    lua_pushvalue(L, KEY);
    if (!lua_next(L, PART_VALUES)) return 0;
    lua_copy(L, -2, KEY);
    push_member(L, part);
    lua_pushvalue(L, KEY);
    lua_insert(L, -2);
    return 2;
}

static int pair_members(lua_State *L) {
    lua_settop(L, 1);
    lcl_push_function(L, (struct lcl_function){NULL, next_member, 2}, 0);
    lua_insert(L, 1);
    return 2;
}

static int length(lua_State *L) {
    check_part(L);
    lua_pushinteger(L, (lua_Integer)lua_rawlen(L, PART_VALUES));
    return 1;
}

/* Padding does not count. */
static bool same_values(const struct lcl_type *type, size_t count, const char *a, const char *b) {
    const struct lcl_struct *record = type->record;
    for (size_t at = 0; at < count * type->size; at += type->size) {
        if (!record &&
            memcmp(a + at, b + at, type->width * lcl_scalar_type(type->scalar)->size) != 0)
            return false;
        for (size_t i = 0; record && i < record->member_count; i++) {
            const struct lcl_member *member = &record->members[i];
            if (!same_values(member->type, LCL_MAX(member->length, 1), a + at + member->offset,
                             b + at + member->offset))
                return false;
        }
    }
    return true;
}

/* The element's place in the array. After a swap, say, that holds another element, and neither
 * writing there nor dropping the write is sure to be what was meant. */
static char *current_bytes(lua_State *L, struct lcl_span *host, struct part *whole) {
    struct lcl_block *block = lcl_span_place(L, host).block;
    char *bytes =
        lcl_host_bytes(L, block, host->offset + whole->start, host->type->size, LCL_READ_WRITE);
    if (whole->written != block->written && !same_values(host->type, 1, bytes, whole->bytes))
        lcl_error(L,
                  "element %zu of the host array has been overwritten since this was read from it; "
                  "index the array again, or change a copy from :totable()",
                  whole->start / host->type->size + 1);
    whole->written = block->written;
    return bytes;
}

static int set(lua_State *L) {
    const struct part *part = check_part(L);
    lua_getiuservalue(L, PART, HOST);
    struct lcl_span *host = lcl_check(L, -1, &lcl_host_class, "element");
    lcl_check_writable(L, host);
    struct part member = find_member(L, part);
    if (!member.type)
        lcl_error(L, "cannot set %s in %s%s: there is no such member", lcl_show(L, KEY),
                  part->type->name, part->length ? lcl_format(L, "[%zu]", part->length) : "");
    size_t size = member.type->size * LCL_MAX(member.length, 1);
    char *packed = lcl_scratch(L, size, 1);
    struct lcl_path element = {.name = "element"},
                    path = {&element, NULL, (size_t)lua_tointeger(L, KEY)};
    if (lua_type(L, KEY) == LUA_TSTRING) path.name = lua_tostring(L, KEY);
    if (member.length)
        lcl_pack_exactly(L, VALUE, member.type, packed, member.length, &path);
    else
        lcl_pack(L, VALUE, member.type, packed, &path);

    lua_getiuservalue(L, PART, WHOLE);
    struct part *whole = lua_touserdata(L, -1);
    lua_pushvalue(L, KEY);
    if (member.length)
        lcl_push_list(L, member.type, packed, member.length);
    else
        lcl_push_value(L, member.type, packed);
    memcpy(current_bytes(L, host, whole) + member.offset, packed, size);
    memcpy(whole->bytes + member.offset, packed, size);
    lua_rawset(L, PART_VALUES);
    return 0;
}

void lcl_open_elements(lua_State *L) {
    static const struct lcl_function metamethods[] = {{"__index", get, 2},
                                                      {"__newindex", set, 3},
                                                      {"__pairs", pair_members, 1},
                                                      {"__len", length, 2},
                                                      {0}};
    luaL_newmetatable(L, ELEMENT);
    lcl_set_functions(L, metamethods, NULL);
    lua_pop(L, 1);
}
