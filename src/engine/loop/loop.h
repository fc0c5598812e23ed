// An event loop on epoll: descriptors, timers and a wake-up. One thread owns it.
#pragma once

#include "base/clock.h"
#include "base/vector.h"

// The first member of what it times, or found with CONTAINER_OF.
typedef struct Timer {
    void (*fire)(struct Timer *timer);
    size_t position; // in the heap
    bool is_set;
} Timer;

// A zeroed one is empty.
typedef struct {
    Heap heap;
} Timers;

// A timer for this time fires before the loop next waits.
#define TIMER_SOON ((Nanos)0)

// Moves one that is set already.
void timers_set(Timers *timers, Timer *timer, Nanos at);
// Returns whether it was set.
bool timers_cancel(Timers *timers, Timer *timer);
// NANOS_NEVER if none is set.
Nanos timers_next(const Timers *timers);
// A timer that keeps setting itself for a time that has passed fires only so often in one call.
void timers_fire_due(Timers *timers, Nanos now);
void timers_free(Timers *timers);

typedef enum { LOOP_READ = 1, LOOP_WRITE = 2 } LoopEvent;

// It may watch many descriptors. An error or a hang-up counts as each event that it waits for, so
// that a read first yields the bytes that came before it.
typedef struct Watcher {
    void (*ready)(struct Watcher *watcher, int descriptor, unsigned events);
} Watcher;

typedef struct Loop Loop;

// NULL with errno set.
Loop *loop_new(void);
void loop_free(Loop *loop);

Timers *loop_timers(Loop *loop);

// `events` is a set of LoopEvent, and 0 ends the watch. End it before the descriptor is closed.
void loop_watch(Loop *loop, int descriptor, unsigned events, Watcher *watcher);
// As ending the watch, but the descriptor stays in epoll until it is next ready. That saves two
// system calls where it is soon watched again. The watch must still be ended before a close.
void loop_rest(Loop *loop, int descriptor);

// Waits for a descriptor, a timer, a wake-up or `until`, and calls those that are due. Descriptors
// go first, so that an answer which came in time is never taken for a timeout.
void loop_turn(Loop *loop, Nanos until);
// From a callback: the turn does not wait.
void loop_skip_wait(Loop *loop);
// The next turn waits for one answer and has nothing else to do. While such answers come at once,
// as from a server on this machine, it stays awake for them, which costs no more than waking up.
void loop_expect_answer(Loop *loop);
// From any thread, or a signal handler: ends the wait of this turn or the next.
void loop_wake(const Loop *loop);
