// Bytes that no one can predict.
#pragma once

#include <stddef.h>

// At most 256 at a time.
void random_fill(void *bytes, size_t size);
