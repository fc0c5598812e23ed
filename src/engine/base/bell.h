// Wakes a thread that waits in poll(): a descriptor that is readable from a ring until a clear.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int descriptor;
} Bell;

enum { BELL_FOREVER = -1, BELL_MAX_AT_ONCE = 4 };

Bell bell_open(void);
void bell_close(Bell bell);

// Safe in a signal handler.
void bell_ring(Bell bell);
// Returns whether it had rung.
bool bell_clear(Bell bell);
// Returns whether it has rung. A signal may end the wait early.
bool bell_wait(Bell bell, int timeout_ms);
// The same for any one of up to BELL_MAX_AT_ONCE.
bool bell_wait_any(const Bell *bells, size_t count, int timeout_ms);
