// A websocket step's call, from connecting to the end of the response. These are operations of a
// StepKind, whose client is a WebSockets.
#pragma once

#include "plan/step_kind.h"

void opening_start(void *websockets, Call *call);
void opening_cancel(void *websockets, Call *call);
