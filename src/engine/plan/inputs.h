// Every file and folder that a load read or tried to read.
#pragma once

#include "base/file.h"
#include "base/table.h"
#include "base/vector.h"

// Each is NUL-terminated, as seen from the working directory, and there once. It may not exist.
typedef struct {
    const Slice *items;
    size_t count;
} Inputs;

typedef struct {
    FileObserver observer;
    VECTOR(Slice) paths;
    Table seen;
} InputLog;

// Until inputs_stop, notes each file that this thread reads.
void inputs_start(InputLog *log);
void inputs_note(InputLog *log, Slice path);
// The result lives in the arena.
Inputs inputs_stop(InputLog *log, Arena *arena);

Inputs inputs_copy(Inputs inputs, Arena *arena);
