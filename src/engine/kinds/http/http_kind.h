// The http step.
#pragma once

#include "plan/step_kind.h"

extern const StepKind http_kind;

// For any step whose spec is a RequestPlan.
Slice http_write_title(const Step *step, Buffer *target);
