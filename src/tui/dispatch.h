// From a key or a click to what it does. The record is locked.
#pragma once

#include "tui/explorer_state.h"

void dispatch_input(Explorer *explorer, Input input);
