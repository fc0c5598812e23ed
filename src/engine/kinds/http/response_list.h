// The responses of a step that repeats. It keeps only the fields that the step may read, so a
// long repeat costs little more than its small bodies.
#pragma once

#include "kinds/http/response_value.h"

typedef struct ResponseList ResponseList;

ResponseList *response_list_new(NameSet fields);
// Accepts NULL.
void response_list_free(ResponseList *list);

// Copies or retains what it needs. An exchange that got no response is an element too.
// One that is `sifted` keeps no body. The answer's item must outlive the list.
void response_list_add(ResponseList *list, const Answer *answer, bool sifted);

// The bytes of body that it holds.
size_t response_list_body_bytes(const ResponseList *list);

// Whether response_value_refuses_body is true of any.
bool response_list_refuses_a_body(const ResponseList *list);
// 0 for one that got no response.
int response_list_status(const ResponseList *list, size_t index);

// A list of lazy values, in constant time, valid until the next add.
Value response_list_value(const ResponseList *list);
