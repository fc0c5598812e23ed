// Checks a task's assertions against its recording, and sends nothing.
#pragma once

#include "run/generation.h"
#include "run/publisher.h"
#include "run/recording.h"

// Publishes its exchanges and the result of each step, up to the first that does not pass, and
// returns how the task ends. The recording must be whole. The task's results stay as they are.
TaskChange recheck_task(Generation *generation, uint32_t task, const Recording *recording,
                        Publisher *publisher);
