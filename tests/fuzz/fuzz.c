#include "fuzz.h"

#include "scratch.h"

#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    scratch_enter();
    fuzz_one((Slice){(const char *)data, size}, &arena);
    arena_free(&arena);
    scratch_leave();
    return 0;
}

void fuzz_fail(const char *promise, const char *file, int line) {
    scratch_leave();
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

void fuzz_read(Slice bytes) {
    Arena arena = {0};
    arena_copy(&arena, bytes);
    arena_free(&arena);
}

void fuzz_require_message(Slice message) {
    FUZZ_REQUIRE(message.len > 0);
    fuzz_read(message);
}

Slice fuzz_with_crlf(Slice text, Arena *arena) {
    Buffer out = {0};
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\n' && (i == 0 || text.data[i - 1] != '\r'))
            buffer_append_byte(&out, '\r');
        buffer_append_byte(&out, text.data[i]);
    }
    return buffer_finish(&out, arena);
}
