// How each mode of step decides what to send and when it has ended.
#pragma once

#include "run/step/active_step.h"

extern const StepModeOps single_step_driver, repeat_step_driver, poll_step_driver;
