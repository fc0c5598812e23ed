// OpenAPI's `writeOnly`, as it applies to a response: such a property is neither required nor
// allowed.
#pragma once

#include "schema/compiled.h"

// Marks the schema's write-only properties, and drops them from its `required` and from that of
// each schema written out in its `allOf`. All that it leads to must have been read.
void write_only_apply(Schema *schema, Arena *arena);
