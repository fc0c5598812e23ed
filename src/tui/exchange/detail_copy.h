// What is copied from a detail, always scrubbed. Each returns whether there is any.
#pragma once

#include "tui/exchange/details.h"

// A header's value, what an assertion read, or an error.
bool detail_copy_value(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out);
// The expression that reads that value.
bool detail_copy_path(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out);

// Whether a line is `EXPRESSION = VALUE`, with what may be only the start of that value.
bool detail_copy_is_cut(const ExplanationLine *reading);
