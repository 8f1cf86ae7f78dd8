#include "types/struct.h"

#include "base/arguments.h"
#include "base/wrapper.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void destroy(void *self) {
    struct lcl_struct *record = self;
    for (size_t i = 0; i < record->member_count; i++) {
        free(record->members[i].name);
        lcl_type_unref(record->members[i].type);
    }
    free((char *)record->type.name);
}

static uint64_t hash_string(uint64_t hash, const char *string) {
    return lcl_hash(hash, string, strlen(string) + 1);
}

static struct lcl_struct *begin(lua_State *L, const struct lcl_class *class, const char *name,
                                size_t capacity) {
    if (lcl_find_type(name)) lcl_error(L, "name: '%s' is a built-in type", name);
    if (capacity == 0) lcl_error(L, "struct %s needs at least one member", name);
    struct lcl_struct *record = lcl_new(L, class, capacity * sizeof(struct lcl_member));
    record->type = (struct lcl_type){lcl_copy_string(L, name), LCL_STRUCT, 1, 0, 1, record};
    record->fingerprint = hash_string(LCL_HASH_START, name);
    record->depth = 1;
    return record;
}

struct lcl_struct *lcl_struct_new(lua_State *L, const char *name, size_t capacity) {
    return begin(L, &lcl_struct_class, name, capacity);
}

static size_t end_of(const struct lcl_member *member) {
    return member->offset + member->type->size * LCL_MAX(member->length, 1);
}

void lcl_struct_add(lua_State *L, struct lcl_struct *record, const char *name,
                    const struct lcl_type *type, size_t length) {
    const char *title = record->type.name;
    for (size_t i = 0; i < record->member_count; i++)
        if (strcmp(record->members[i].name, name) == 0)
            lcl_error(L, "struct %s has two members named '%s'", title, name);
    if (type->record) record->depth = LCL_MAX(record->depth, type->record->depth + 1);
    if (record->depth > LCL_MAX_STRUCT_DEPTH)
        lcl_error(L, "struct %s nests more than %d deep", title, LCL_MAX_STRUCT_DEPTH);

    struct lcl_member *member = &record->members[record->member_count];
    size_t offset = lcl_round_up(record->member_count ? end_of(member - 1) : 0, type->alignment);
    if (offset + lcl_multiply(L, type->size, LCL_MAX(length, 1)) > LCL_MAX_STRUCT_SIZE)
        lcl_error(L, "struct %s is too large: the limit is %d bytes", title, LCL_MAX_STRUCT_SIZE);
    char *copy = lcl_copy_string(L, name);
    *member = (struct lcl_member){copy, lcl_type_ref(type), length, offset};
    record->member_count++;
    record->type.alignment = LCL_MAX(record->type.alignment, type->alignment);
    record->type.size = lcl_round_up(end_of(member), record->type.alignment);

    uint64_t traits[] = {length, type->record ? type->record->fingerprint : 0};
    record->fingerprint = hash_string(hash_string(record->fingerprint, name), type->name);
    record->fingerprint = lcl_hash(record->fingerprint, traits, sizeof traits);
}

static void visit(lua_State *L, struct lcl_struct *record, uint64_t mark, struct lcl_list *all) {
    if (!record || record->visit == mark) return;
    record->visit = mark;
    for (size_t i = 0; i < record->member_count; i++)
        visit(L, record->members[i].type->record, mark, all);
    lcl_list_add(L, all, record);
}

void lcl_struct_gather(lua_State *L, struct lcl_struct *const *records, size_t count,
                       struct lcl_list *all) {
    uint64_t mark = ++lcl_state(L)->serial;
    for (size_t i = 0; i < count; i++) visit(L, records[i], mark, all);
}

/* The guard lets sources that share an inner struct be joined, and its fingerprint lets two
 * different structs of one name clash in the compiler. */
void lcl_struct_declare(lua_State *L, const struct lcl_struct *record, struct lcl_text *source) {
    const char *guard = lcl_format(L, "LCL_STRUCT_%016" PRIX64, record->fingerprint);
    lcl_text_printf(L, source, "#ifndef %s\n#define %s\ntypedef struct %s {\n", guard, guard,
                    record->type.name);
    for (size_t i = 0; i < record->member_count; i++) {
        const struct lcl_member *member = &record->members[i];
        const char *type = member->type->scalar == LCL_BYTE ? "uchar" : member->type->name;
        lcl_text_printf(L, source, "    %s %s%s;\n", type, member->name,
                        member->length ? lcl_format(L, "[%zu]", member->length) : "");
    }
    lcl_text_printf(L, source, "} %s;\n#endif\n", record->type.name);
}

static struct lcl_struct *find_twin(const struct lcl_list *records,
                                    const struct lcl_struct *record) {
    for (size_t i = 0; i < records->count; i++)
        if (lcl_same_type(&((struct lcl_struct *)records->items[i])->type, &record->type))
            return records->items[i];
    return NULL;
}

/* A kernel may need a definition by name after its object has gone, and whether it has gone must
 * not be up to the collector. So the state keeps copies of the latest, which Lua never sees. */
struct lcl_struct *lcl_struct_remember(lua_State *L, const struct lcl_struct *record) {
    static const struct lcl_class copy_class = {sizeof(struct lcl_struct), destroy, NULL};
    struct lcl_list *known = &lcl_state(L)->known_structs;
    struct lcl_struct *copy = find_twin(known, record);
    if (copy) return lcl_pin(L, copy);
    copy = begin(L, &copy_class, record->type.name, record->member_count);
    for (const struct lcl_member *at = record->members; at < record->members + record->member_count;
         at++)
        lcl_struct_add(L, copy, at->name,
                       at->type->record ? &lcl_struct_remember(L, at->type->record)->type
                                        : at->type,
                       at->length);
    if (known->count == LCL_KNOWN_STRUCTS) {
        lcl_unref(known->items[0]);
        memmove(known->items, known->items + 1, --known->count * sizeof *known->items);
    }
    return lcl_list_add(L, known, copy);
}

static void add_if_named(lua_State *L, struct lcl_list *found, struct lcl_struct *record,
                         const char *name) {
    if (strcmp(record->type.name, name) == 0 && !find_twin(found, record))
        lcl_list_add(L, found, record);
}

struct lcl_list *lcl_structs_named(lua_State *L, const char *name) {
    struct lcl_state *state = lcl_state(L);
    struct lcl_list *found = lcl_scratch_list(L);
    for (size_t i = state->known_structs.count; i-- > 0;)
        add_if_named(L, found, state->known_structs.items[i], name);
    LCL_EACH(link, lcl_objects_of(state, &lcl_struct_class))
    add_if_named(L, found, LCL_ITEM(link, struct lcl_struct, object.link), name);
    return found;
}

static int new_struct(lua_State *L) {
    const char *name = lcl_check_identifier(L, 1, "name");
    size_t count = lcl_check_list(L, 2, "members", LCL_MAX_MEMBERS);
    struct lcl_struct *record = lcl_struct_new(L, name, count);
    for (size_t i = 0; i < count; i++) {
        const char *what = lcl_format(L, "member %zu", i + 1);
        lua_settop(L, 2);
        if (lua_geti(L, 2, (lua_Integer)i + 1) != LUA_TTABLE)
            lcl_expected(L, -1, what, "{name, type} or {name, type, length}");
        lcl_check_list(L, 3, what, 3);
        for (int item = 1; item <= 3; item++) lua_geti(L, 3, item);
        const char *member = lcl_check_identifier(L, 4, lcl_format(L, "name of %s", what));
        const struct lcl_type *type = lcl_check_type(L, 5, lcl_format(L, "type of '%s'", member));
        const char *of_length = lcl_format(L, "length of '%s'", member);
        lua_Integer length =
            lua_isnil(L, 6) ? 0 : lcl_check_integer(L, 6, of_length, 1, LCL_MAX_STRUCT_SIZE);
        lcl_struct_add(L, record, member, type, (size_t)length);
    }
    lcl_struct_remember(L, record);
    return lcl_push(L, record);
}

static void push_name(lua_State *L, void *self) {
    lua_pushstring(L, ((struct lcl_struct *)self)->type.name);
}

static void push_byte_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_struct *)self)->type.size);
}

static void push_alignment(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_struct *)self)->type.alignment);
}

static void push_offsets(lua_State *L, void *self) {
    const struct lcl_struct *record = self;
    lua_createtable(L, 0, (int)record->member_count);
    for (size_t i = 0; i < record->member_count; i++) {
        lua_pushinteger(L, (lua_Integer)record->members[i].offset);
        lua_setfield(L, -2, record->members[i].name);
    }
}

static void push_source(lua_State *L, void *self) {
    struct lcl_struct *record = self;
    struct lcl_text *source = lcl_text_new(L);
    struct lcl_list *all = lcl_scratch_list(L);
    lcl_struct_gather(L, &record, 1, all);
    for (size_t i = 0; i < all->count; i++) lcl_struct_declare(L, all->items[i], source);
    lua_pushlstring(L, source->data, source->size);
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_struct *record = self;
    return lcl_format(L, "%s (%zu bytes)", record->type.name, record->type.size);
}

static const struct lcl_field fields[] = {
    {"name", .push = push_name},
    {"byte_size", .push = push_byte_size},
    {"byte_alignment", .push = push_alignment},
    {"offsets", .push = push_offsets},
    {"source", .push = push_source},
    {0},
};

static const struct lcl_binding binding = {"struct", .fields = fields, .describe = describe};
const struct lcl_class lcl_struct_class = {sizeof(struct lcl_struct), destroy, &binding};
const struct lcl_function lcl_struct_functions[] = {{"struct", new_struct, 2}, {0}};
