// Files that last as long as the test program's arena.
#pragma once

#include "scratch_arena.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

static inline void remove_file(void *path) {
    unlink(path);
}

// Returns its path.
static inline Slice temporary_file(const char *extension, Slice content) {
    Slice path = arena_format(&arena, "/tmp/vero-test-XXXXXX%s", extension);
    int descriptor = mkstemps((char *)path.data, (int)strlen(extension));
    assert_true(file_write_all(descriptor, content));
    close(descriptor);
    arena_on_release(&arena, remove_file, (char *)path.data);
    return path;
}
