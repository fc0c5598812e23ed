// The one folder that a target may read. It starts as a copy of examples/. The linker sends the
// engine's calls through scratch.c, where any other path does not exist, the environment is empty,
// and a socket is a failure.
#pragma once

#include "base/arena.h"

// The rules hold between these two, so that libFuzzer can reach its own files.
void scratch_enter(void);
void scratch_leave(void);

Slice scratch_folder(void);

// Returns the path of a new file, which lasts as long as the arena.
Slice scratch_write(const char *extension, Slice content, Arena *arena);
