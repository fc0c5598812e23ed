// A text, scrubbed and then wrapped. Only as much of it is scrubbed as has been looked at.
#pragma once

#include "tui/body/rows.h"

// The first `lead` bytes of the body only give the scrubber its context, and are not shown. It
// borrows the body and the lens.
Rows *text_rows_new(const Lens *lens, TypedBody body, size_t lead, Role role);
