#include "scratch.h"

#include "fuzz.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static _Thread_local bool is_confined;

void scratch_enter(void) {
    is_confined = true;
}

void scratch_leave(void) {
    is_confined = false;
}

Slice scratch_folder(void) {
    return SLICE(SCRATCH_FOLDER);
}

static void remove_file(void *path) {
    unlink(path);
}

Slice scratch_write(const char *extension, Slice content, Arena *arena) {
    Slice path = arena_format(arena, "%s/input-%d%s", SCRATCH_FOLDER, getpid(), extension);
    FILE *file = fopen(path.data, "w");
    FUZZ_REQUIRE(file && file_write_all(fileno(file), content));
    fclose(file);
    arena_on_release(arena, remove_file, (char *)path.data);
    return path;
}

// The folder holds no links, so the text of a path shows where it leads.
static bool is_in_reach(const char *path) {
    if (!is_confined ||
        (slice_starts_with(slice_of(path), SLICE(SCRATCH_FOLDER "/")) && !strstr(path, "/..")))
        return true;
    errno = ENOENT;
    return false;
}

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(Type, name, parameters)                                                               \
    Type __real_##name parameters;                                                                 \
    Type __wrap_##name parameters;                                                                 \
    Type __wrap_##name parameters

WRAP(int, open, (const char *path, int flags, mode_t mode)) {
    return is_in_reach(path) ? __real_open(path, flags, mode) : -1;
}

WRAP(int, stat, (const char *path, struct stat *status)) {
    return is_in_reach(path) ? __real_stat(path, status) : -1;
}

WRAP(char *, realpath, (const char *path, char *resolved)) {
    return is_in_reach(path) ? __real_realpath(path, resolved) : NULL;
}

WRAP(const char *, getenv, (const char *name)) {
    if (!is_confined)
        return __real_getenv(name);
    return strcmp(name, "TMPDIR") == 0 ? SCRATCH_FOLDER : NULL;
}

WRAP(int, socket, (void)) {
    fuzz_fail("no socket is opened", __FILE__, __LINE__);
}
// NOLINTEND(bugprone-reserved-identifier)
