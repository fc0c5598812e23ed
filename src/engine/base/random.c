#include "base/random.h"

#include "base/memory.h"

#include <unistd.h>

void random_fill(void *bytes, size_t size) {
    if (getentropy(bytes, size) != 0)
        memory_exhausted();
}
