// What a fuzz target gives, and what it may use.
#pragma once

#include "base/arena.h"

// Each target defines this. The arena is released after it.
void fuzz_one(Slice input, Arena *arena);

// What libFuzzer, or replay.c in its place, calls with each input.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

__attribute__((noreturn)) void fuzz_fail(const char *promise, const char *file, int line);

#define FUZZ_REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__, __LINE__))

// Reads each byte, so that AddressSanitizer sees a slice that dangles.
void fuzz_read(Slice bytes);
// An error must say something.
void fuzz_require_message(Slice message);

// The text as Windows would save it.
Slice fuzz_with_crlf(Slice text, Arena *arena);
