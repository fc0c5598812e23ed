// Ctrl-C, SIGTERM and a hang-up: the first interrupts the engine, and the second ends the process
// at once.
#pragma once

#include "run/engine.h"

// Returns a bell that rings with the first signal. The engine may be NULL.
Bell interrupt_watch(Engine *engine);
// Gives the signals back their usual meaning. Returns the one that came, or 0.
int interrupt_stop_watching(void);
