/* program:binary and cl.load_program. docs/programs.md describes the format; a change to it needs
 * a new version, with the earlier ones still loading. */
#include "program/program.h"

#include "base/arguments.h"
#include "memory/format.h"
#include "program/kernel.h"
#include "runtime/process.h"
#include "runtime/scope.h"
#include "types/struct.h"

#include <endian.h>
#include <string.h>

static const char magic[8] = {'\x89', 'L', 'C', 'L', '\r', '\n', '\x1A', '\n'};
enum { VERSION = 2, CHECKSUM_AT = 16, BODY_AT = 24, MOST_PARAMETERS = 1 << 16 };

static const char *identity_of(lua_State *L, struct lcl_device *device) {
    return lcl_format(L, "%s (%s, driver %s)", device->name, device->platform->name,
                      lcl_ask_string(L, lcl_query_device, device, CL_DRIVER_VERSION));
}

struct writer {
    lua_State *L;
    struct lcl_text *out;
    struct lcl_list *structs;
};

static void put_number(const struct writer *writer, uint64_t number) {
    lcl_text_add(writer->L, writer->out, &(uint64_t){htole64(number)}, sizeof number);
}

static void put_bytes(const struct writer *writer, const void *bytes, size_t size) {
    put_number(writer, size);
    lcl_text_add(writer->L, writer->out, bytes, size);
}

static void put_string(const struct writer *writer, const char *string) {
    put_bytes(writer, string, strlen(string));
}

/* The name of a built-in type; or an empty one, then 0 for none or a struct's position. */
static void put_type(const struct writer *writer, const struct lcl_type *type) {
    put_string(writer, type && !type->record ? type->name : "");
    if (type && !type->record) return;
    size_t position = 0;
    while (type && writer->structs->items[position++] != type->record) continue;
    put_number(writer, position);
}

static void put_structs(const struct writer *writer, const struct lcl_program *program) {
    struct lcl_list *used = lcl_scratch_list(writer->L);
    for (size_t i = 0; i < program->kernel_count; i++) {
        const struct lcl_signature *signature = program->kernels[i]->signature;
        for (size_t j = 0; j < signature->arity; j++)
            if (signature->parameters[j].type)
                lcl_list_add(writer->L, used, signature->parameters[j].type->record);
    }
    lcl_struct_gather(writer->L, (struct lcl_struct **)used->items, used->count, writer->structs);
    put_number(writer, writer->structs->count);
    for (size_t i = 0; i < writer->structs->count; i++) {
        const struct lcl_struct *record = writer->structs->items[i];
        put_string(writer, record->type.name);
        put_number(writer, record->member_count);
        for (const struct lcl_member *member = record->members;
             member < record->members + record->member_count; member++) {
            put_string(writer, member->name);
            put_type(writer, member->type);
            put_number(writer, member->length);
        }
    }
}

static void put_signature(const struct writer *writer, const struct lcl_signature *signature) {
    put_string(writer, signature->name);
    put_number(writer, signature->arity);
    put_number(writer, signature->known);
    for (size_t i = 0; signature->known && i < signature->arity; i++) {
        const struct lcl_parameter *at = &signature->parameters[i];
        put_string(writer, at->name);
        put_string(writer, at->written);
        put_string(writer, at->base);
        put_type(writer, at->type);
        const uint64_t numbers[] = {at->kind,     at->size,          at->repeat,   at->address,
                                    at->access,   at->image_type,    at->is_const, at->takes_any,
                                    at->signless, at->hides_pointer, at->unit};
        for (size_t j = 0; j < LCL_COUNT(numbers); j++) put_number(writer, numbers[j]);
    }
}

/* The sources go along only if a struct has still to be checked against them. */
static void put_recipe(const struct writer *writer, const struct lcl_program *program) {
    const struct lcl_recipe *recipe = NULL;
    for (size_t i = 0; i < program->kernel_count; i++)
        if (lcl_awaits_struct(program->kernels[i]->signature)) recipe = program->recipe;
    put_number(writer, recipe && recipe->link_options);
    put_string(writer, recipe && recipe->link_options ? recipe->link_options : "");
    put_number(writer, recipe ? recipe->sources.count : 0);
    for (size_t i = 0; recipe && i < recipe->sources.count; i++) {
        const struct lcl_source *source = recipe->sources.items[i];
        put_string(writer, source->text->data);
        put_string(writer, source->options->data);
        put_number(writer, source->headers.count);
        for (size_t j = 0; j < source->headers.count; j++) {
            const struct lcl_source *header = source->headers.items[j];
            put_string(writer, header->parts->label);
            put_string(writer, header->text->data);
        }
    }
}

static void put_driver_binaries(const struct writer *writer, const struct lcl_program *program) {
    lua_State *L = writer->L;
    cl_uint count;
    LCL_CALL(L, clGetProgramInfo, program->handle, CL_PROGRAM_NUM_DEVICES, sizeof count, &count,
             NULL);
    cl_device_id *devices = lcl_scratch(L, count, sizeof(cl_device_id));
    size_t *sizes = lcl_scratch(L, count, sizeof *sizes);
    char **binaries = lcl_scratch(L, count, sizeof *binaries);
    LCL_CALL(L, clGetProgramInfo, program->handle, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id),
             devices, NULL);
    LCL_CALL(L, clGetProgramInfo, program->handle, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes,
             sizes, NULL);
    for (cl_uint i = 0; i < count; i++) binaries[i] = lcl_scratch(L, sizes[i], 1);
    LCL_CALL(L, clGetProgramInfo, program->handle, CL_PROGRAM_BINARIES, count * sizeof *binaries,
             binaries, NULL);
    put_number(writer, count);
    for (cl_uint i = 0; i < count; i++) {
        struct lcl_device *device = lcl_adopt(L, &lcl_device_class, devices[i]);
        lcl_require(L, device, sizes[i] > 0, "program binaries");
        put_string(writer, identity_of(L, device));
        put_bytes(writer, binaries[i], sizes[i]);
    }
}

int lcl_program_binary(lua_State *L) {
    const struct lcl_program *program = lcl_self(L, &lcl_program_class);
    if (!program->executable) lcl_error(L, "the program must be linked first");
    struct writer writer = {L, lcl_text_new(L), lcl_scratch_list(L)};
    lcl_text_add(L, writer.out, magic, sizeof magic);
    put_number(&writer, VERSION);
    put_number(&writer, 0);
    put_string(&writer, program->name);
    put_structs(&writer, program);
    put_number(&writer, program->kernel_count);
    for (size_t i = 0; i < program->kernel_count; i++)
        put_signature(&writer, program->kernels[i]->signature);
    put_recipe(&writer, program);
    put_driver_binaries(&writer, program);
    uint64_t checksum =
        htole64(lcl_hash(LCL_HASH_START, writer.out->data + BODY_AT, writer.out->size - BODY_AT));
    memcpy(writer.out->data + CHECKSUM_AT, &checksum, sizeof checksum);
    lua_pushlstring(L, writer.out->data, writer.out->size);
    return 1;
}

struct reader {
    lua_State *L;
    const char *at, *end;
    struct lcl_list *structs;
    uint64_t version;
};

static void insist(const struct reader *reader, bool holds) {
    if (!holds) lcl_error(reader->L, "the program binary is damaged or truncated");
}

static size_t remaining(const struct reader *reader) {
    return (size_t)(reader->end - reader->at);
}

static uint64_t get_number(struct reader *reader, uint64_t most) {
    uint64_t number;
    insist(reader, remaining(reader) >= sizeof number);
    memcpy(&number, reader->at, sizeof number);
    reader->at += sizeof number;
    insist(reader, le64toh(number) <= most);
    return le64toh(number);
}

/* Every item takes at least one number's room. */
static size_t get_count(struct reader *reader, size_t most) {
    return get_number(reader, LCL_MIN(most, remaining(reader) / sizeof(uint64_t)));
}

static const char *get_bytes(struct reader *reader, size_t *size) {
    *size = get_number(reader, UINT64_MAX);
    insist(reader, *size <= remaining(reader));
    reader->at += *size;
    return reader->at - *size;
}

static const char *get_string(struct reader *reader) {
    size_t size;
    const char *bytes = get_bytes(reader, &size);
    return memcpy(lcl_scratch(reader->L, size + 1, 1), bytes, size);
}

static const struct lcl_type *get_type(struct reader *reader) {
    const char *name = get_string(reader);
    insist(reader, !*name || lcl_find_type(name));
    if (*name) return lcl_find_type(name);
    size_t position = get_number(reader, reader->structs->count);
    return position ? &((struct lcl_struct *)reader->structs->items[position - 1])->type : NULL;
}

static struct lcl_struct *get_struct(struct reader *reader) {
    const char *name = get_string(reader);
    size_t count = get_count(reader, LCL_MAX_MEMBERS);
    struct lcl_struct *record = lcl_struct_new(reader->L, name, count);
    for (size_t i = 0; i < count; i++) {
        const char *member = get_string(reader);
        const struct lcl_type *type = get_type(reader);
        insist(reader, type);
        lcl_struct_add(reader->L, record, member, type, get_number(reader, LCL_MAX_STRUCT_SIZE));
    }
    return record;
}

static void get_parameter(struct reader *reader, struct lcl_parameter *at) {
    at->name = lcl_copy_string(reader->L, get_string(reader));
    at->written = lcl_copy_string(reader->L, get_string(reader));
    at->base = lcl_copy_string(reader->L, get_string(reader));
    at->type = lcl_type_ref(get_type(reader));
    at->kind = (enum lcl_parameter_kind)get_number(reader, LCL_PARAMETER_KINDS - 1);
    at->size = get_number(reader, LCL_MAX_SIZE);
    at->repeat = get_number(reader, UINT64_MAX);
    at->address = (cl_uint)get_number(reader, UINT32_MAX);
    at->access = (cl_uint)get_number(reader, UINT32_MAX);
    at->image_type = (cl_uint)get_number(reader, UINT32_MAX);
    at->is_const = get_number(reader, 1);
    at->takes_any = get_number(reader, 1);
    at->signless = get_number(reader, 1);
    at->hides_pointer = reader->version > 1 && get_number(reader, 1);
    at->unit = reader->version > 1 ? get_number(reader, LCL_MAX_SIZE) : 0;
    insist(reader, !at->signless || (at->type && at->type->scalar < LCL_HALF));
    insist(reader, lcl_name_of(lcl_address_spaces, at->address) &&
                       (!at->type || at->type->size == at->size) &&
                       (!at->image_type || lcl_name_of(lcl_image_types, at->image_type)));
}

static struct lcl_signature *get_signature(struct reader *reader) {
    const char *name = get_string(reader);
    struct lcl_signature *signature =
        lcl_signature_new(reader->L, name, get_count(reader, MOST_PARAMETERS));
    signature->known = get_number(reader, 1);
    for (size_t i = 0; signature->known && i < signature->arity; i++)
        get_parameter(reader, &signature->parameters[i]);
    lcl_signature_finish(reader->L, signature);
    return signature;
}

/* NULL if it has no sources. */
static struct lcl_recipe *get_recipe(struct reader *reader) {
    lua_State *L = reader->L;
    bool links = get_number(reader, 1);
    const char *link_options = get_string(reader);
    struct lcl_recipe *recipe = lcl_recipe_new(L, links ? link_options : NULL);
    for (size_t count = get_count(reader, links ? SIZE_MAX : 1); count > 0; count--) {
        struct lcl_source *source = lcl_list_add(L, &recipe->sources, lcl_source_empty(L));
        lcl_text_printf(L, source->text, "%s", get_string(reader));
        lcl_text_printf(L, source->options, "%s", get_string(reader));
        for (size_t headers = get_count(reader, LCL_MAX_PARTS); headers > 0; headers--) {
            const char *name = get_string(reader), *text = get_string(reader);
            lcl_source_add_header(L, source, name, text, strlen(text));
        }
    }
    return recipe->sources.count ? recipe : NULL;
}

/* `reader` is a copy, at the list of binaries. */
static const char *binary_for(struct reader reader, struct lcl_device *device, size_t *size) {
    const char *wanted = identity_of(reader.L, device);
    struct lcl_text *others = lcl_text_new(reader.L);
    for (size_t count = get_count(&reader, SIZE_MAX); count > 0; count--) {
        const char *identity = get_string(&reader), *bytes = get_bytes(&reader, size);
        if (strcmp(identity, wanted) == 0) return bytes;
        lcl_text_list(reader.L, others, identity);
    }
    lcl_error(reader.L,
              "the binary is for another device or driver: it was built for %s, and this is %s; "
              "build from source again",
              others->data, wanted);
}

static void check_header(struct reader *reader) {
    if (remaining(reader) < sizeof magic || memcmp(reader->at, magic, sizeof magic) != 0)
        lcl_error(reader->L,
                  "this is not a program binary from program:binary(), or its start is damaged");
    reader->at += sizeof magic;
    uint64_t version = reader->version = get_number(reader, UINT64_MAX);
    if (version < 1 || version > VERSION)
        lcl_error(reader->L,
                  "the binary has format version %llu, and this release reads 1 to %d; it is "
                  "newer, or damaged",
                  (unsigned long long)version, VERSION);
    uint64_t checksum = get_number(reader, UINT64_MAX);
    if (checksum != lcl_hash(LCL_HASH_START, reader->at, remaining(reader)))
        lcl_error(reader->L, "the program binary is damaged or truncated: its checksum is wrong");
}

static void build_binaries(const struct reader *reader, struct lcl_program *program) {
    lua_State *L = reader->L;
    size_t count = program->context->devices.count;
    cl_device_id *devices = lcl_scratch(L, count, sizeof(cl_device_id));
    size_t *sizes = lcl_scratch(L, count, sizeof *sizes);
    const unsigned char **binaries = lcl_scratch(L, count, sizeof *binaries);
    for (size_t i = 0; i < count; i++) {
        struct lcl_device *device = program->context->devices.items[i];
        const char *bytes = binary_for(*reader, device, &sizes[i]);
        devices[i] = device->handle;
        binaries[i] = memcpy(lcl_scratch(L, sizes[i] + 1, 1), bytes, sizes[i]); /* aligned */
    }
    double started = lcl_clock();
    LCL_CREATE(L, program->handle, clCreateProgramWithBinary, program->context->handle,
               (cl_uint)count, devices, sizes, binaries, NULL);
    lcl_conclude_build(L, program, NULL,
                       LCL_TRY(clBuildProgram, program->handle, 0, NULL, NULL, NULL, NULL),
                       started);
}

static int load_program(lua_State *L) {
    if (lua_type(L, 1) != LUA_TSTRING)
        lcl_expected(L, 1, "binary", "a string from program:binary()");
    int options = LCL_OPTIONS(L, 2, "context");
    struct reader reader = {L, lua_tostring(L, 1), lua_tostring(L, 1) + lua_rawlen(L, 1),
                            .structs = lcl_scratch_list(L)};
    check_header(&reader);
    const char *name = get_string(&reader);
    for (size_t count = get_count(&reader, SIZE_MAX); count > 0; count--)
        lcl_list_add(L, reader.structs, get_struct(&reader));
    struct lcl_list *signatures = lcl_scratch_list(L);
    for (size_t count = get_count(&reader, SIZE_MAX); count > 0; count--)
        lcl_list_add(L, signatures, get_signature(&reader));
    struct lcl_recipe *recipe = reader.version > 1 ? get_recipe(&reader) : NULL;

    struct lcl_program *program = lcl_program_new(L, lcl_option_context(L, options), name);
    program->recipe = lcl_ref(recipe);
    build_binaries(&reader, program);
    lcl_program_add_kernels(L, program, signatures);
    return lcl_push(L, program);
}

const struct lcl_function lcl_binary_functions[] = {{"load_program", load_program, 2}, {0}};
