// Bytes as a hex dump with its ASCII column, as wide as fits. A secret's bytes are starred out in
// both columns, which keeps every offset true.
#pragma once

#include "tui/body/rows.h"

// It borrows the body, which is not empty, and the lens.
Rows *hex_rows_new(const Lens *lens, TypedBody body);
