#include "http/deadlines.h"

// The vector is a binary heap.

static void put(Deadlines *deadlines, Deadline *deadline, size_t position) {
    deadlines->items[position] = deadline;
    deadline->position = position;
}

// Puts the deadline into the hole, or as far above or below it as keeps the order.
static void settle(Deadlines *deadlines, Deadline *deadline, size_t hole) {
    Deadline *const *heap = deadlines->items;
    for (; hole > 0 && heap[(hole - 1) / 2]->due > deadline->due; hole = (hole - 1) / 2)
        put(deadlines, heap[(hole - 1) / 2], hole);
    for (size_t child = 2 * hole + 1; child < deadlines->count; child = 2 * hole + 1) {
        if (child + 1 < deadlines->count && heap[child + 1]->due < heap[child]->due)
            child++;
        if (heap[child]->due >= deadline->due)
            break;
        put(deadlines, heap[child], hole);
        hole = child;
    }
    put(deadlines, deadline, hole);
}

void deadlines_add(Deadlines *deadlines, Deadline *deadline) {
    VECTOR_PUSH(deadlines, deadline);
    settle(deadlines, deadline, deadlines->count - 1);
}

void deadlines_remove(Deadlines *deadlines, const Deadline *deadline) {
    Deadline *last = deadlines->items[--deadlines->count];
    if (last != deadline)
        settle(deadlines, last, deadline->position);
}

Deadline *deadlines_earliest(const Deadlines *deadlines) {
    return deadlines->count ? deadlines->items[0] : NULL;
}
