// Tells what kind of file an input is.
#pragma once

#include "import/import.h"

// Decodes the input's bytes, and reads its document. False unless it is a file for the source of
// this name; the error then says what it is, and what to do with it.
bool import_kind_expect(const char *source, ImportInput *input, Arena *arena, Error *error);
