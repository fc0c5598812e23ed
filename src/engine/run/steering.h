// The commands that steer a run as it stands: pause, breakpoints, stepping and cancel.
#pragma once

#include "run/command.h"
#include "run/conductor.h"

// One about a task that the plan no longer has does nothing.
void steering_obey(Conductor *conductor, const RunCommand *command);
