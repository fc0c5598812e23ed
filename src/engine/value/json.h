// JSON in and out, exactly: RFC 8259, valid UTF-8, no key twice, and numbers as their digits.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "value/value.h"

enum { JSON_MAX_DEPTH = 1000 };

// The value borrows from `text` and the arena. With `value` NULL it only validates, and leaves
// nothing in the arena but an error. A byte order mark is skipped. The error has a line and a
// column, and reads like `duplicate key "a" at $.items[2]`; it quotes no value from the text.
// The escape of half a surrogate pair reads as U+FFFD.
bool json_parse(Slice text, Arena *arena, Value *value, Error *error);

// Compact, with keys in order. Kinds that JSON lacks: bytes are a base64 string, a duration is a
// string as a plan writes it, a time is one by RFC 3339, and absent and n/a are null.
void json_write(Buffer *out, Value value);
// A string as it is, nothing for absent, nil or bytes, and any other value as JSON.
Slice json_plain_text(Value value, Arena *arena);
// With its quotes. Invalid UTF-8 becomes U+FFFD.
void json_write_string(Buffer *out, Slice text);
