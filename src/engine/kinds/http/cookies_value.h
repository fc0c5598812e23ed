// `cookies`, as expressions see it.
#pragma once

#include "kinds/http/response_value.h"

// What the response and its hops set, by name, whether or not a jar would take it. Of two with one
// name, the later counts. It borrows from the answer.
Value cookies_value(const Answer *answer, Arena *arena);
