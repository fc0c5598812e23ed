// The listen step, which opens a channel of the HTTP requests that others send to it.
#pragma once

#include "plan/step_kind.h"

extern const StepKind listen_kind;
