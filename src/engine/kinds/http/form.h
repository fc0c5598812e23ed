// application/x-www-form-urlencoded, for a query or a body.
#pragma once

#include "base/fields.h"

// Sorted by name. A space is +, and all but letters, digits and -._~ is percent-encoded.
Slice form_encode(Fields fields, Arena *arena);
// The decoded pairs of `text`, followed by `added`. A name without = has an empty value.
Fields form_decode(Slice text, Fields added, Arena *arena);
