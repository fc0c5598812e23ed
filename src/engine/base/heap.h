// A priority queue: the entry with the smallest key is first. A zeroed Heap is empty.
#pragma once

#include "base/vector.h"

#include <stdint.h>

typedef struct {
    int64_t key;
    void *item;
    size_t *position; // if not NULL, it is kept up to date, for heap_remove
} HeapEntry;

typedef VECTOR(HeapEntry) Heap;

void heap_push(Heap *heap, HeapEntry entry);
// Takes out the entry at a position of `items`; 0 is the first.
HeapEntry heap_remove(Heap *heap, size_t position);
