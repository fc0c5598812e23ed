// The plan format as a JSON Schema (draft-07) for editors, made from the tables of format.h. It
// knows keys and shapes. Rules between keys, names and expressions are left to the loader.
#pragma once

#include "base/buffer.h"

void format_schema_write(Buffer *out);
