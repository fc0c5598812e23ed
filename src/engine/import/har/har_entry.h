// Reads the parts of a HAR entry. What is missing, or of another type, reads as empty.
#pragma once

#include "value/value.h"

Slice har_entry_text(Value object, const char *key);
Value har_entry_list(Value object, const char *key);

// Whether it fetched a script, a style sheet, an image, a font or the like.
bool har_entry_is_asset(Value entry);
// The response's; 0 where none came.
unsigned har_entry_status(Value entry);
