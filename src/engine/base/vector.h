// A typed array that grows on the heap. A zeroed one is empty.
#pragma once

#include "base/memory.h"

#include <stdint.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

// The item is variadic so that a compound literal needs no extra parentheses.
#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        if ((vector)->count == (vector)->capacity) {                                               \
            (vector)->capacity = (vector)->capacity ? (vector)->capacity * 2 : 4;                  \
            (vector)->items =                                                                      \
                memory_resize((vector)->items, (vector)->capacity * sizeof *(vector)->items);      \
        }                                                                                          \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                          \
        (vector)->count++;                                                                         \
    } while (0)

// Makes room for so many more in one step, where doubling would leave its copies on the heap.
#define VECTOR_RESERVE(vector, more)                                                               \
    do {                                                                                           \
        if ((vector)->capacity - (vector)->count < (more)) {                                       \
            (vector)->capacity = (vector)->count * 2 + (more);                                     \
            (vector)->items =                                                                      \
                memory_resize((vector)->items, (vector)->capacity * sizeof *(vector)->items);      \
        }                                                                                          \
    } while (0)

#define VECTOR_FREE(vector)                                                                        \
    do {                                                                                           \
        free((vector)->items);                                                                     \
        (vector)->items = NULL;                                                                    \
        (vector)->count = (vector)->capacity = 0;                                                  \
    } while (0)

// A priority queue: the entry with the smallest key is first. A zeroed Heap is empty.
typedef struct {
    int64_t key;
    void *item;
    size_t *position; // if not NULL, it is kept up to date, for heap_remove
} HeapEntry;

typedef VECTOR(HeapEntry) Heap;

void heap_push(Heap *heap, HeapEntry entry);
// Takes out the entry at a position of `items`; 0 is the first.
HeapEntry heap_remove(Heap *heap, size_t position);
