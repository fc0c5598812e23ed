// Notices when one of a load's inputs is saved. It watches their folders, so it outlives an editor
// that replaces a file and a file that is deleted and restored.
#pragma once

#include "loop/wakeup.h"
#include "plan/problem.h"

#include <time.h>

typedef struct Watch Watch;

// NULL, with errno set, where the system allows no more watches.
Watch *watch_new(void);
// Accepts NULL.
void watch_free(Watch *watch);

// On the clock that stamps files.
struct timespec watch_now(void);
// Watches these in place of those before. A change since `read_at` counts too.
void watch_set(Watch *watch, Inputs inputs, struct timespec read_at);

// It rings when there may be a change.
Wakeup watch_wakeup(const Watch *watch);
// Whether there was one. If so, it first waits some milliseconds for the save to be complete.
bool watch_take_change(Watch *watch);
