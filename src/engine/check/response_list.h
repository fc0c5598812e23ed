// The responses of a step that repeats. It keeps only the fields that the step may read, so a
// long repeat costs little more than its small bodies.
#pragma once

#include "record/answer.h"
#include "record/figures.h"

typedef struct ResponseList ResponseList;

ResponseList *response_list_new(const AnswerType *type, NameSet fields);
// For millions that are read only at the end. It has no response_list_value, and of responses that
// differ only in their times it keeps 4 bytes each, or 8 where the step `reads_phases` other than
// the total.
ResponseList *response_list_new_packed(const AnswerType *type, NameSet fields, bool reads_phases);
// Accepts NULL.
void response_list_free(ResponseList *list);

// Copies or retains what it needs. A call that got no response is an element too.
// One that `is_tested` keeps no body. The answer's item must outlive the list.
void response_list_add(ResponseList *list, const Answer *answer, bool is_tested);

size_t response_list_count(const ResponseList *list);
// Its latency, and its span from the first start to the last end.
Figures response_list_figures(const ResponseList *list);

// The bytes of body that it holds.
size_t response_list_body_bytes(const ResponseList *list);

// Whether answer_refuses_body is true of any.
bool response_list_refuses_a_body(const ResponseList *list);
// Without the reason.
CallOutcome response_list_outcome(const ResponseList *list, size_t index);
// As record/listed_status.h describes.
uint16_t response_list_status(const ResponseList *list, size_t index);

// A lazy value.
Value response_list_at(const ResponseList *list, size_t index);
// Its response_list_value, or if it is packed, a VALUE_SCRATCH list in the arena.
Value response_list_lend(const ResponseList *list, Arena *arena);
// A list of lazy values, in constant time, valid until the next add.
Value response_list_value(const ResponseList *list);
