// The websocket step, which opens a channel.
#pragma once

#include "plan/step_kind.h"

extern const StepKind websocket_kind;
