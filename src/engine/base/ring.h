// A ring buffer of equal-sized items, from any thread to one reader. It doubles when it is full,
// so a writer never waits for the reader and nothing is lost.
#pragma once

#include "base/bell.h"

#include <stddef.h>

typedef struct Ring Ring;

Ring *ring_new(size_t item_size);
void ring_free(Ring *ring);

void ring_push(Ring *ring, const void *item);
// Moves up to `max` of the oldest items to `items` and returns how many.
size_t ring_pop(Ring *ring, void *items, size_t max);
bool ring_is_empty(Ring *ring);

// It has rung from a push until a pop that finds the ring empty. Only the first push
// of that stretch costs a system call.
Bell ring_bell(const Ring *ring);
