#include "base/vector.h"

static void put(Heap *heap, size_t position, HeapEntry entry) {
    heap->items[position] = entry;
    if (entry.position)
        *entry.position = position;
}

// Puts the entry where it belongs, starting from an empty position.
static void sift(Heap *heap, size_t position, HeapEntry entry) {
    const HeapEntry *items = heap->items;
    while (position > 0 && entry.key < items[(position - 1) / 2].key) {
        put(heap, position, items[(position - 1) / 2]);
        position = (position - 1) / 2;
    }
    for (size_t child = 2 * position + 1; child < heap->count; child = 2 * position + 1) {
        if (child + 1 < heap->count && items[child + 1].key < items[child].key)
            child++;
        if (entry.key <= items[child].key)
            break;
        put(heap, position, items[child]);
        position = child;
    }
    put(heap, position, entry);
}

void heap_push(Heap *heap, HeapEntry entry) {
    VECTOR_PUSH(heap, entry);
    sift(heap, heap->count - 1, entry);
}

HeapEntry heap_remove(Heap *heap, size_t position) {
    HeapEntry removed = heap->items[position];
    if (position < --heap->count)
        sift(heap, position, heap->items[heap->count]);
    return removed;
}
