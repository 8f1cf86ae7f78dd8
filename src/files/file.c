#include "files/file.h"

#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static void destroy(void *self) {
    struct lcl_file *file = self;
    if (file->stream) (void)fclose(file->stream);
    if (file->draft) unlink(file->draft);
    free(file->draft);
    free(file->target);
}

static struct lcl_file *new_file(lua_State *L, const char *verb, const char *path) {
    static const struct lcl_class file_class = {sizeof(struct lcl_file), destroy, NULL};
    struct lcl_file *file = lcl_new(L, &file_class, 0);
    file->verb = verb;
    file->path = path;
    return file;
}

void lcl_file_fail(lua_State *L, const struct lcl_file *file, const char *reason) {
    lcl_error(L, "cannot %s '%s': %s", file->verb, file->path, reason);
}

void lcl_file_ensure(lua_State *L, const struct lcl_file *file, bool succeeded) {
    if (!succeeded) lcl_file_fail(L, file, strerror(errno));
}

static struct lcl_file *open_stream(lua_State *L, struct lcl_file *file, const char *path,
                                    const char *mode) {
    file->stream = fopen(path, mode);
    lcl_file_ensure(L, file, file->stream != NULL);
    return file;
}

struct lcl_file *lcl_file_open(lua_State *L, const char *path) {
    return open_stream(L, new_file(L, "read", path), path, "rbe");
}

/* `name` in the folder of `path`. */
static const char *beside(lua_State *L, const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    if (!slash || name[0] == '/') return name;
    return lcl_format(L, "%.*s/%s", (int)(slash - path), path, name);
}

/* Where the links at `path` lead, whether or not a file is there yet. They form no loop. */
static const char *follow_links(lua_State *L, const char *path) {
    for (;;) {
        char *name = lcl_scratch(L, PATH_MAX + 1, 1);
        if (readlink(path, name, PATH_MAX) < 0) return path;
        path = beside(L, path, name);
    }
}

struct lcl_file *lcl_file_create(lua_State *L, const char *path) {
    struct lcl_file *file = new_file(L, "write", path);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    lcl_file_ensure(L, file, exists ? access(path, W_OK) == 0 : errno == ENOENT);
    /* A device or a pipe cannot be replaced, and has no contents to lose. */
    if (exists && !S_ISREG(old.st_mode)) return open_stream(L, file, path, "wbe");

    file->replaces = exists;
    uint64_t mark;
    lcl_file_ensure(L, file, getentropy(&mark, sizeof mark) == 0);
    file->target = lcl_copy_string(L, follow_links(L, path));
    file->draft =
        lcl_copy_string(L, beside(L, file->target, lcl_format(L, ".%016" PRIx64 ".part", mark)));
    open_stream(L, file, file->draft, "wbxe");
    /* Some file systems have no permissions, so this may fail. */
    if (exists) (void)fchmod(fileno(file->stream), old.st_mode & ACCESSPERMS);
    return file;
}

void lcl_file_commit(lua_State *L, struct lcl_file *file) {
    lcl_file_ensure(L, file, fflush(file->stream) == 0);
    /* A crash must not find the old file gone before the new one's data is on the disk. */
    if (file->replaces) lcl_file_ensure(L, file, fsync(fileno(file->stream)) == 0);
    FILE *stream = file->stream;
    file->stream = NULL;
    lcl_file_ensure(L, file, fclose(stream) == 0);
    if (!file->draft) return;
    lcl_file_ensure(L, file, rename(file->draft, file->target) == 0);
    free(file->draft);
    file->draft = NULL;
}
