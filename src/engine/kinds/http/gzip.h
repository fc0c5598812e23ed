// gzip, as a Content-Encoding.
#pragma once

#include "base/buffer.h"

// What the last member says it expands to, within what deflate can reach. Only a hint.
size_t gzip_expected_size(Slice compressed);

// Appends what the members expand to. It stops at the buffer's ceiling, and leaves it overflowed
// if there was more. Returns NULL, or why the bytes are not gzip.
const char *gzip_expand(Slice compressed, Buffer *out);
