// The members of a JSON object, printed one at a time. `name` needs no escapes, and is NULL for an
// element of a list. A comma comes first unless the text so far ends with { or [.
#pragma once

#include "report/printer.h"

// The name, and then `json` as it is: a whole value, the start of one, or nothing.
void json_field(Printer *printer, const char *name, const char *json);
// An object that starts a line, as an element of a list.
void json_field_line(Printer *printer);

// Text that needs no scrubbing, or has had it.
void json_field_string(Printer *printer, const char *name, Slice text);
void json_field_word(Printer *printer, const char *name, const char *word);
// Text from a plan or a server, which it scrubs.
void json_field_text(Printer *printer, const char *name, Slice text);

void json_field_count(Printer *printer, const char *name, uint64_t count);
void json_field_boolean(Printer *printer, const char *name, bool value);
// In milliseconds. A negative one is written as `otherwise`.
void json_field_duration(Printer *printer, const char *name, Nanos duration, const char *otherwise);
void json_field_date(Printer *printer, const char *name, Nanos wall);
