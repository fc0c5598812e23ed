// The stretches of one text that are to be hidden. A zeroed Masks is empty.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef struct {
    size_t start, end;
    const char *name; // of the secret; "" where it has none
} Mask;

typedef VECTOR(Mask) Masks;

#define MASK_NUMBER_BYTES "0123456789+-.eE"

// Leaves out an empty one.
void masks_add(Masks *masks, Mask mask);
// By start, and the longer first.
void masks_sort(Masks *masks);

// Appends the text with «secret NAME» for each mask. It stops at `limit`, or at the end of masks
// that lie across it, and returns that offset. In a JSON list or object, a number with a mask in it
// becomes a string, so that the JSON stays valid.
size_t masks_write(Masks *masks, Buffer *out, Slice text, size_t limit);
