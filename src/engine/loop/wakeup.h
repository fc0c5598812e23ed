// Wakes a thread that waits in poll(): a descriptor that is readable from a signal until a clear.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int descriptor;
} Wakeup;

enum { WAKEUP_FOREVER = -1, WAKEUP_MAX_AT_ONCE = 4 };

Wakeup wakeup_open(void);
void wakeup_close(Wakeup wakeup);

// Safe in a signal handler.
void wakeup_signal(Wakeup wakeup);
// Returns whether it had been signalled.
bool wakeup_clear(Wakeup wakeup);
// Returns whether it has been signalled. A Unix signal may end the wait early.
bool wakeup_wait(Wakeup wakeup, int timeout_ms);
// The same for any one of up to WAKEUP_MAX_AT_ONCE.
bool wakeup_wait_any(const Wakeup *wakeups, size_t count, int timeout_ms);
