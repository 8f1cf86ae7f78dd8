#include "base/scratch.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void destroy_text(void *self) {
    free(((struct lcl_text *)self)->data);
}

static const struct lcl_class text_class = {sizeof(struct lcl_text), destroy_text, NULL};

struct small_scratch {
    struct lcl_object object;
    max_align_t data[];
};

void *lcl_scratch(lua_State *L, size_t count, size_t item_size) {
    static const struct lcl_class small_class = {sizeof(struct small_scratch), NULL, NULL};
    enum { SMALL = 256 };
    if (count <= SMALL && item_size <= SMALL && count * item_size <= SMALL)
        return ((struct small_scratch *)lcl_new(L, &small_class, count * item_size))->data;
    struct lcl_text *owner = lcl_new(L, &text_class, 0);
    owner->data = calloc(LCL_MAX(count, 1), item_size);
    if (!owner->data) lcl_error(L, "not enough host memory for %zu x %zu bytes", count, item_size);
    return owner->data;
}

struct owned_list {
    struct lcl_object object;
    struct lcl_list list;
};

static void destroy_list(void *self) {
    lcl_list_clear(&((struct owned_list *)self)->list);
}

struct lcl_list *lcl_scratch_list(lua_State *L) {
    static const struct lcl_class list_class = {sizeof(struct owned_list), destroy_list, NULL};
    return &((struct owned_list *)lcl_new(L, &list_class, 0))->list;
}

static void reserve(lua_State *L, struct lcl_text *text, size_t extra) {
    if (text->capacity - text->size > extra) return;
    size_t capacity = 2 * text->size + extra + 128;
    text->data = lcl_resize(L, text->data, capacity, 1);
    text->capacity = capacity;
}

void lcl_text_add(lua_State *L, struct lcl_text *text, const void *bytes, size_t size) {
    reserve(L, text, size);
    memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

struct lcl_text *lcl_text_new(lua_State *L) {
    struct lcl_text *text = lcl_new(L, &text_class, 0);
    lcl_text_add(L, text, "", 0);
    return text;
}

void lcl_text_vprintf(lua_State *L, struct lcl_text *text, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (size < 0) lcl_error(L, "text is too long");
    reserve(L, text, (size_t)size);
    text->size += (size_t)vsnprintf(text->data + text->size, (size_t)size + 1, format, arguments);
}

void lcl_text_printf(lua_State *L, struct lcl_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lcl_text_vprintf(L, text, format, arguments);
    va_end(arguments);
}

void lcl_text_list(lua_State *L, struct lcl_text *text, const char *item) {
    lcl_text_printf(L, text, "%s%s", text->size ? ", " : "", item);
}

char *lcl_format(lua_State *L, const char *format, ...) {
    struct lcl_text *text = lcl_text_new(L);
    va_list arguments;
    va_start(arguments, format);
    lcl_text_vprintf(L, text, format, arguments);
    va_end(arguments);
    return text->data;
}

struct open_file {
    struct lcl_object object;
    FILE *stream;
};

static void close_file(void *self) {
    struct open_file *file = self;
    if (file->stream) (void)fclose(file->stream);
}

struct lcl_text *lcl_text_read(lua_State *L, const char *path, size_t limit) {
    static const struct lcl_class file_class = {sizeof(struct open_file), close_file, NULL};
    struct lcl_text *text = lcl_text_new(L);
    struct open_file *file = lcl_new(L, &file_class, 0);
    file->stream = fopen(path, "rbe");
    if (!file->stream) return NULL;
    char chunk[BUFSIZ];
    for (size_t size; text->size <= limit && (size = fread(chunk, 1, sizeof chunk, file->stream));)
        lcl_text_add(L, text, chunk, size);
    int failure = ferror(file->stream) ? errno : text->size > limit ? EFBIG : 0;
    close_file(file);
    file->stream = NULL;
    errno = failure;
    return failure ? NULL : text;
}

char *lcl_copy_string(lua_State *L, const char *string) {
    size_t size = strlen(string) + 1;
    return memcpy(lcl_resize(L, NULL, size, 1), string, size);
}

uint64_t lcl_hash(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
