// The delays between retries and between polls.
#pragma once

#include "base/clock.h"
#include "base/heap.h"

typedef struct Timer {
    void (*fire)(struct Timer *timer);
    size_t position; // in the heap
    bool is_set;
} Timer;

// A zeroed one is empty.
typedef struct {
    Heap heap;
} Timers;

void timers_set(Timers *timers, Timer *timer, Nanos at);
// Returns whether it was set.
bool timers_cancel(Timers *timers, Timer *timer);

// NANOS_NEVER if none is set.
Nanos timers_next(const Timers *timers);
void timers_fire_due(Timers *timers);
void timers_free(Timers *timers);
