// HTML's named characters, as far as encoders write them: all of ASCII and Latin-1, and the euro.
#pragma once

#include "base/slice.h"

// The code point for a name such as "amp", or -1.
int32_t html_entity_find(Slice name);
