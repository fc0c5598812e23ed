// Ctrl-C, SIGTERM and a hang-up: the first interrupts the engine, and the second ends the process
// at once, unless it follows too closely to be a second wish.
#pragma once

#include "loop/wakeup.h"
#include "run/engine.h"

// Returns a wakeup that rings with the first signal. The engine may be NULL.
Wakeup interrupt_watch(Engine *engine);
// Returns the signal that came. With none it returns 0, and they have their usual meaning again.
int interrupt_stop_watching(void);
