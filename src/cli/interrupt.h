// Ctrl-C and SIGTERM: the first interrupts the engine, and the second ends the process at once.
#pragma once

#include "run/engine.h"

// NULL gives the signals back their usual meaning.
void interrupt_send_to(Engine *engine);
