// Stands in for libFuzzer in an ordinary build: runs the target once on each file of a folder.
#include "fuzz.h"
#include "scratch.h"

#include "base/file.h"

#include <glob.h>
#include <stdio.h>

static void require_out_of_reach(const char *path, Arena *arena) {
    Buffer bytes = {0};
    scratch_enter();
    FUZZ_REQUIRE(!file_read(slice_of(path), FILE_MAX_SIZE, &bytes, arena, &(Error){0}));
    scratch_leave();
}

static bool replay(const char *path) {
    Arena arena = {0};
    Buffer bytes = {0};
    Error error;
    fprintf(stderr, "%s\n", path);
    require_out_of_reach(path, &arena);
    bool is_read = file_read(slice_of(path), FILE_MAX_SIZE, &bytes, &arena, &error);
    // A copy has no room after it, in which an overrun could hide.
    if (is_read)
        LLVMFuzzerTestOneInput(arena_duplicate(&arena, bytes.data, bytes.len), bytes.len);
    buffer_free(&bytes);
    arena_free(&arena);
    return is_read;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    glob_t found = {0};
    bool passed = argc == 2 && !glob(arena_format(&arena, "%s/*", argv[1]).data, 0, NULL, &found);
    if (!passed)
        fprintf(stderr, "usage: %s FOLDER_OF_INPUTS\n", argv[0]);
    for (size_t i = 0; passed && i < found.gl_pathc; i++)
        passed = replay(found.gl_pathv[i]);
    globfree(&found);
    arena_free(&arena);
    return !passed;
}
