// A text, scrubbed and then wrapped. Only as much of it is scrubbed as has been looked at.
#pragma once

#include "tui/body/rows.h"

// It borrows the body and the lens.
Rows *text_rows_new(const Lens *lens, TypedBody body, Role role);
