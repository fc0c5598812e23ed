// JSON as people write it in Postman: with comments, and with variables in and outside strings.
#pragma once

#include "import/postman/store.h"

Slice json_source_without_comments(Slice source, Arena *arena);
// A value whose strings are texts. False unless it is JSON with each variable in a string or as a
// whole value, and none in a key.
bool json_source_parse(Store *store, Slice source, Value *json);
