// The http step.
#pragma once

#include "plan/step_kind.h"

extern const StepKind http_kind;
