// An arena for a whole test program, and a way to check what a function wrote to a buffer.
#pragma once

#include "testing.h"

#include "base/buffer.h"

static Arena arena;

// The group's teardown.
static inline int free_arena(void **state __attribute__((unused))) {
    arena_free(&arena);
    return 0;
}

// assert_writes("ff", encoding_write_hex, bytes)
#define assert_writes(expected, write, ...)                                                        \
    do {                                                                                           \
        Buffer out_ = {0};                                                                         \
        write(&out_, __VA_ARGS__);                                                                 \
        assert_slice_equal(buffer_finish(&out_, &arena), (expected));                              \
    } while (0)

// `open` so many times, then `middle`, then `close` as many times.
static inline Slice nest(const char *open, const char *middle, const char *close, size_t count) {
    Buffer text = {0};
    for (size_t i = 0; i < 2 * count + 1; i++)
        buffer_append_text(&text, i < count ? open : i == count ? middle : close);
    return buffer_finish(&text, &arena);
}
