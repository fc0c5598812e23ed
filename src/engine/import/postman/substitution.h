// Text with Postman's {{variables}} in it.
#pragma once

#include "import/postman/store.h"

// Takes the next variable off the front, with the text before it. False if there is none.
bool substitution_next(Slice *rest, Slice *before, Slice *name);

// As a text of the plan.
Slice substitution_text(Store *store, Slice source);
// As an expression that gives the string.
JsTerm substitution_term(Store *store, Slice source);
// For a place that takes no template. False, with a TODO about `what`, unless the collection
// itself has the values.
bool substitution_literal(Store *store, Slice source, const char *what, Slice *literal);
// Adds the `key` and `value` of an entry, unless the key is empty or is not known.
void substitution_add_field(Store *store, Value entry, ImportFields *fields);
