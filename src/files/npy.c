#include "files/npy.h"
#include "base/names.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

/* NumPy itself refuses a longer header, and one that fits our types takes under 300 bytes. */
enum { MAGIC_SIZE = sizeof MAGIC - 1, MAX_TEXT = 10000, ALIGNMENT = 64, MAX_WORD = 32 };

struct parser {
    const char *start, *at;
    struct lcl_npy_header *header;
    char *message;
};

LCL_PRINTF(2) static bool fail(struct parser *p, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(p->message, LCL_NPY_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static bool expected(struct parser *p, const char *what) {
    return fail(p, "the header is damaged: expected %s at its byte %td", what,
                p->at - p->start + 1);
}

/* Steps over blanks and, if it comes next, `token`. */
static bool accept(struct parser *p, const char *token) {
    p->at += strspn(p->at, " \t\r\n");
    if (strncmp(p->at, token, strlen(token)) != 0) return false;
    p->at += strlen(token);
    return true;
}

static bool parse_word(struct parser *p, char word[MAX_WORD]) {
    accept(p, "");
    if (*p->at && strchr("uUrR", *p->at)) p->at++; /* Python's prefixes for text */
    if (!accept(p, "'") && !accept(p, "\"")) return expected(p, "a string");
    char quote = p->at[-1];
    int n = 0;
    for (; *p->at != quote; p->at++) {
        if (*p->at < ' ' || *p->at > '~' || n == MAX_WORD - 1)
            return expected(p, "a closing quote");
        word[n++] = *p->at;
    }
    word[n] = '\0';
    p->at++;
    return true;
}

/* NumPy's letters and names for each type, beside its kind and size. */
static const struct spelling {
    char kind;
    unsigned size;
    const char *letters, *names;
} spellings[] = {
    {'b', 1, "?", "bool bool_ bool8"},
    {'i', 1, "b", "int8 byte"},
    {'u', 1, "B", "uint8 ubyte"},
    {'i', 2, "h", "int16 short"},
    {'u', 2, "H", "uint16 ushort"},
    {'i', 4, "i", "int32 intc"},
    {'u', 4, "I", "uint32 uintc"},
    {'i', 8, "q", "int64 longlong"},
    {'u', 8, "Q", "uint64 ulonglong"},
    {'i', sizeof(long), "l", "long"},
    {'u', sizeof(long), "L", "ulong"},
    {'i', sizeof(size_t), "n p", "int int_ intp int0"},
    {'u', sizeof(size_t), "N P", "uint uintp uint0"},
    {'f', 2, "e", "float16 half"},
    {'f', 4, "f", "float32 single"},
    {'f', 8, "d", "float64 double float float_"},
    {'c', 8, "F", "complex64 csingle singlecomplex"},
    {'c', 16, "D", "complex128 cdouble complex complex_ cfloat"},
};

static bool parse_type(struct parser *p) {
    char word[MAX_WORD] = "", *end;
    if (accept(p, "[") || accept(p, "("))
        return fail(p, "structured types are not supported; save each field by itself");
    if (!parse_word(p, word)) return false;
    bool ordered = word[0] && strchr("<>=|", word[0]);
    const char *code = word + ordered;
    if (strncmp(code, "()", 2) == 0) code += 2; /* an array with no axes is its element */
    unsigned long size = strtoul(code + (*code != '\0'), &end, 10);
    for (const struct spelling *row = spellings; row < spellings + LCL_COUNT(spellings); row++) {
        if (!(*code == row->kind && size == row->size && !*end) &&
            !lcl_has_word(row->letters, code) && (ordered || !lcl_has_word(row->names, code)))
            continue;
        p->header->kind = row->kind;
        p->header->item_size = row->size;
        p->header->swapped = (word[0] == '<' || word[0] == '>') && word[0] != NATIVE_ORDER;
        return true;
    }
    return fail(p,
                "type '%s' is not supported; use bool, an integer type, float16 to float64, "
                "complex64 or complex128",
                word);
}

static bool parse_order(struct parser *p) {
    p->header->fortran_order = accept(p, "True");
    return p->header->fortran_order || accept(p, "False") || expected(p, "True or False");
}

static bool parse_length(struct parser *p, int64_t *length) {
    if (accept(p, "-")) return fail(p, "the shape has a negative length");
    if (*p->at < '0' || *p->at > '9') return expected(p, "a length");
    for (*length = 0; *p->at >= '0' && *p->at <= '9'; p->at++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *p->at - '0', length))
            return fail(p, "the shape has a length of 2^63 or more");
    accept(p, "L"); /* as Python 2 wrote it */
    return true;
}

/* After an item of a list: a comma, or the closing bracket, which is left to be read. */
static bool parse_separator(struct parser *p, char closing) {
    return accept(p, ",") || *p->at == closing || expected(p, "a comma or a closing bracket");
}

static bool parse_shape(struct parser *p) {
    int rank = 0;
    if (!accept(p, "(")) return expected(p, "a shape");
    for (; !accept(p, ")"); rank++) {
        int64_t length = 0;
        if (!parse_length(p, &length) || !parse_separator(p, ')')) return false;
        if (rank < LCL_MAX_RANK) p->header->length[rank] = (size_t)length;
    }
    if (rank > LCL_MAX_RANK)
        return fail(p, "the shape has %d axes; the limit is %d", rank, LCL_MAX_RANK);
    p->header->rank = rank;
    return true;
}

static bool parse_dictionary(struct parser *p) {
    static const struct {
        const char *name;
        bool (*parse)(struct parser *);
    } keys[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { KEYS = LCL_COUNT(keys) };
    bool seen[KEYS] = {false};
    if (!accept(p, "{")) return expected(p, "'{'");
    while (!accept(p, "}")) {
        char word[MAX_WORD] = "";
        if (!parse_word(p, word)) return false;
        int i = 0;
        while (i < KEYS && strcmp(word, keys[i].name) != 0) i++;
        if (i == KEYS) return fail(p, "the header has an unknown key '%s'", word);
        if (!accept(p, ":")) return expected(p, "':'");
        if (!keys[i].parse(p) || !parse_separator(p, '}')) return false;
        seen[i] = true;
    }
    for (int i = 0; i < KEYS; i++)
        if (!seen[i]) return fail(p, "the header lacks the key '%s'", keys[i].name);
    accept(p, "");
    return true;
}

/* As in NumPy, the other lengths must have a product even where one is zero. */
static bool measure(struct parser *p) {
    struct lcl_npy_header *header = p->header;
    int64_t bytes = header->item_size;
    bool empty = false;
    for (unsigned axis = 0; axis < header->rank; axis++) {
        if (header->length[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(bytes, header->length[axis], &bytes))
            return fail(p, "the shape is too large: it comes to 2^63 bytes or more");
    }
    header->byte_size = empty ? 0 : (size_t)bytes;
    return true;
}

static bool read_bytes(struct parser *p, FILE *file, void *bytes, size_t size) {
    if (fread(bytes, 1, size, file) == size) return true;
    return fail(p, "%s", ferror(file) ? strerror(errno) : "the file is truncated in its header");
}

/* The magic string, a version, and the text's size in two bytes (version 1) or four. */
static bool read_prefix(struct parser *p, FILE *file, size_t *text_size) {
    unsigned char magic[MAGIC_SIZE] = {0}, version[2], size[4] = {0};
    size_t got = fread(magic, 1, MAGIC_SIZE, file);
    if (memcmp(magic, "PK", 2) == 0)
        return fail(p, "it is a zip archive, such as .npz; unzip it and load the .npy files");
    if (memcmp(magic, MAGIC, got) != 0)
        return fail(p, "it is not a .npy file: it does not start with \\x93NUMPY");
    if (!read_bytes(p, file, version, sizeof version)) return false;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return fail(p, "format version %d.%d is not supported; versions 1.0, 2.0 and 3.0 are",
                    version[0], version[1]);
    if (!read_bytes(p, file, size, version[0] == 1 ? 2 : 4)) return false;
    *text_size = size[0] | (size_t)size[1] << 8 | (size_t)size[2] << 16 | (size_t)size[3] << 24;
    return *text_size <= MAX_TEXT ||
           fail(p, "the header claims %zu bytes; the limit is %d", *text_size, MAX_TEXT);
}

bool lcl_npy_read_header(FILE *file, struct lcl_npy_header *header,
                         char message[LCL_NPY_MESSAGE_SIZE]) {
    char text[MAX_TEXT + 1];
    size_t size = 0;
    struct parser p = {text, text, header, message};
    message[0] = '\0';
    if (!read_prefix(&p, file, &size) || !read_bytes(&p, file, text, size)) return false;
    text[size] = '\0';
    if (!parse_dictionary(&p)) return false;
    return p.at == text + size ? measure(&p) : expected(&p, "nothing more");
}

bool lcl_npy_write_header(FILE *file, const struct lcl_npy_header *header) {
    enum { PREFIX_SIZE = MAGIC_SIZE + 4 };
    char text[64 + LCL_MAX_RANK * 24];
    int n = snprintf(text, sizeof text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                     header->item_size == 1 ? '|' : NATIVE_ORDER, header->kind, header->item_size);
    for (unsigned axis = 0; axis < header->rank; axis++)
        n += snprintf(text + n, sizeof text - n, "%s%zu", axis ? ", " : "", header->length[axis]);
    n += snprintf(text + n, sizeof text - n, "%s), }", header->rank == 1 ? "," : "");
    int size = (PREFIX_SIZE + n + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX_SIZE;
    return fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, size % 256, size / 256, size - 1, text) > 0;
}
