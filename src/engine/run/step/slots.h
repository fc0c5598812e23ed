// The run's request slots, handed out first come, first served.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct SlotWaiter {
    void (*admit)(struct SlotWaiter *waiter); // it now holds its slots
    size_t slots; // granted all at once; one that wants none waits only for a pause
    bool passes_closed;
    struct SlotWaiter *prev, *next;
} SlotWaiter;

typedef struct {
    size_t free;
    SlotWaiter *waiters;
    bool is_closed;    // the run is paused
    bool is_throttled; // an output is behind
} Slots;

static inline bool slots_is_waiting(const SlotWaiter *waiter) {
    return waiter->prev != NULL;
}

void slots_wait(Slots *slots, SlotWaiter *waiter);
// For one that had its turn, and gave its slots back.
void slots_wait_first(Slots *slots, SlotWaiter *waiter);
// Does nothing to one that is not waiting.
void slots_leave(Slots *slots, SlotWaiter *waiter);
void slots_release(Slots *slots, size_t count);

// Admits the first waiter if its slots are free, and returns whether it did.
bool slots_admit_next(Slots *slots);
