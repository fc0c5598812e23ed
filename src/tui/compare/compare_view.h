// The open exchange against an earlier one.
#pragma once

#include "tui/view.h"

// Has it compare with this exchange, which may be NULL, and not with the task's previous run. The
// view borrows both.
void compare_view_pin(View *view, Transcript *before, Slice name);
