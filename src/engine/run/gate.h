// The run's request slots, handed out first come, first served.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct GateWaiter {
    void (*admit)(struct GateWaiter *waiter); // it now holds its slots
    size_t slots; // granted all at once; one that wants none waits only for a pause
    bool passes_closed;
    struct GateWaiter *prev, *next;
} GateWaiter;

typedef struct {
    size_t free_slots;
    GateWaiter *waiters;
    bool is_closed;    // the run is paused
    bool is_throttled; // an output is behind
} Gate;

static inline bool gate_is_waiting(const GateWaiter *waiter) {
    return waiter->prev != NULL;
}

void gate_wait(Gate *gate, GateWaiter *waiter);
// Does nothing to one that is not waiting.
void gate_leave(Gate *gate, GateWaiter *waiter);
void gate_release(Gate *gate, size_t slots);

// Admits the first waiter if its slots are free, and returns whether it did.
bool gate_admit_next(Gate *gate);
