// JSON as people write it in Postman: with comments, and with variables in and outside strings.
#pragma once

#include "import/postman/store.h"

Slice json_source_without_comments(Slice source, Arena *arena);
// A value whose strings are texts. False unless it is JSON with each variable in a string or as a
// whole value, and none in a key.
// Postman escapes the values of variables only in its first `escaped_len` bytes.
bool json_source_parse(Store *store, Slice source, size_t escaped_len, Value *json);
