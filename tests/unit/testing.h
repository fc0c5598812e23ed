// What every unit test needs: cmocka, a comparison of slices, and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/slice.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_slice_equal(actual, expected)                                                       \
    do {                                                                                           \
        Slice actual_ = (actual);                                                                  \
        if (!slice_is(actual_, (expected))) {                                                      \
            fail_msg("got \"%.*s\", expected \"%s\"", SLICE_ARG(actual_), (expected));             \
            __builtin_unreachable(); /* cmocka does not declare that it leaves */                  \
        }                                                                                          \
    } while (0)

// A number below `bound`. The same seed gives the same run on every machine.
static inline uint32_t random_below(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((*seed >> 33) % bound);
}
