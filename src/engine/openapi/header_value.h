// The text of a response header as the value that its schema is about.
#pragma once

#include "openapi/expectation.h"

// Reads it in OpenAPI's style `simple`, or as JSON where the header is declared so. Text that does
// not spell what the schema asks for stays a string. The value borrows from the text.
Value header_value_read(const DeclaredHeader *header, Slice text, Arena *arena);
// Whether the lines of a repeated header make one value, and are not each a value of their own.
bool header_value_is_collection(const DeclaredHeader *header);
