// An HTTP response as expressions see it.
#pragma once

#include "record/answer.h"

extern AnswerType http_answers;
// The same for a request that asks for another protocol, and so wants a 101.
extern AnswerType upgrade_answers;

// An object whose keys match without case.
Value response_value_of_headers(Fields headers, Arena *arena);
