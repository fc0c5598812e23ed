// Reads text as XML or as HTML, whichever it is.
#pragma once

#include "expr/libxml.h"

// HTML is repaired where it is faulty, and XML must be well formed. NULL with an error.
xmlDoc *markup_parse(const Libxml *xml, Slice text, Arena *arena, Error *error);
