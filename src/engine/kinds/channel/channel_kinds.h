// The send and receive steps, which use a channel that an earlier step of their task has opened.
#pragma once

#include "kinds/channel/channel.h"

extern const StepKind send_kind, receive_kind;
