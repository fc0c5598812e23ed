// The responses of a step that repeats. It keeps only the fields that the step may read, so a
// long repeat costs little more than its small bodies.
#pragma once

#include "record/answer.h"

typedef struct ResponseList ResponseList;

ResponseList *response_list_new(const AnswerType *type, NameSet fields);
// Accepts NULL.
void response_list_free(ResponseList *list);

// Copies or retains what it needs. A call that got no response is an element too.
// One that `is_tested` keeps no body. The answer's item must outlive the list.
void response_list_add(ResponseList *list, const Answer *answer, bool is_tested);

// The bytes of body that it holds.
size_t response_list_body_bytes(const ResponseList *list);

// Whether answer_refuses_body is true of any.
bool response_list_refuses_a_body(const ResponseList *list);
// Without the reason.
CallOutcome response_list_outcome(const ResponseList *list, size_t index);

// A list of lazy values, in constant time, valid until the next add.
Value response_list_value(const ResponseList *list);
