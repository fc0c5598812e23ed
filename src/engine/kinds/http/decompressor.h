// Undoes a Content-Encoding, at once or a piece at a time.
#pragma once

#include "base/buffer.h"
#include "base/fields.h"

typedef enum {
    CODING_NONE,
    CODING_GZIP,
    CODING_DEFLATE,
    CODING_BROTLI,
    CODING_ZSTD,
    CODING_OTHER
} Coding;

// By Content-Encoding. Several, one upon another, are CODING_OTHER.
Coding coding_of(Fields headers);
// "gzip", "br". NULL for CODING_NONE and CODING_OTHER.
const char *coding_name(Coding coding);

// The name of that of a body that was decompressed. Where no header names one, it was gRPC's gzip.
const char *coding_undone(Fields headers);

// These two are for a coding that has a name. The size is only a hint.
size_t coding_expected_size(Coding coding, Slice compressed);
// It stops at the buffer's ceiling. Returns NULL, or why the bytes are broken.
const char *coding_decompress(Coding coding, Slice compressed, Buffer *out);

typedef struct Decompressor Decompressor;

// For a coding that has a name.
Decompressor *decompressor_new(Coding coding);
// Accepts NULL.
void decompressor_free(Decompressor *decompressor);

// Takes bytes off `in`, and writes at most `*len`, which it sets to how many. There may be more to
// come while `in` has bytes left or `out` is filled. Returns NULL, or why the bytes are broken.
const char *decompressor_run(Decompressor *decompressor, Slice *in, char *out, size_t *len);
// Whether it has begun on compressed data, and not reached the end.
bool decompressor_is_midway(const Decompressor *decompressor);
