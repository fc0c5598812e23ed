#include "cli/installation.h"

#include "base/file.h"

#include <limits.h>
#include <unistd.h>

Slice installation_path(const char *relative, Arena *arena) {
    char program[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", program, sizeof program);
    Slice prefix = file_directory(file_directory((Slice){program, len > 0 ? (size_t)len : 0}));
    return file_join(arena, prefix, slice_of(relative));
}
