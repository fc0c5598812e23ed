// Whether a key that is not there was meant to be one that is. The answer decides verdicts, so the
// rule is narrower than that of base/error.h, which only words a message.
#pragma once

#include "value/value.h"

bool typo_is_likely(Slice written, Slice known);

// The key of the object, with a value other than nil, of which `written` is a likely typo. Empty
// where there is none.
Slice typo_find_key(Value object, Slice written, Arena *arena);

// `; did you mean "meant"?`
const char *typo_question(Slice meant, Arena *arena);
