// vero-fixture as a child process, on a free loopback port.
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    pid_t id;
    Slice url;
} FixtureProcess;

// Returns once it is listening. It ends with this process at the latest.
bool fixture_process_start(FixtureProcess *fixture, Arena *arena, Error *error);
void fixture_process_stop(const FixtureProcess *fixture);
