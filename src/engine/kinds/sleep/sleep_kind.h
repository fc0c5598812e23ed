// The sleep step, which waits for a fixed time.
#pragma once

#include "plan/step_kind.h"

extern const StepKind sleep_kind;
