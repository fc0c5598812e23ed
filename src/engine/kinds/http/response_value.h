// A response as expressions see it. Each field is built when it is read.
#pragma once

#include "expr/name.h"
#include "record/transcript.h"
#include "value/value.h"

// What one call came to.
typedef struct {
    const Transcript *transcript;
    Transcript *const *hops; // the redirects that led to it
    size_t hop_count;
    Value body;        // the tree of a JSON body where one is built already; else absent
    const Value *item; // for which the call was made, or NULL
    bool accepts_cut;  // a body that the cap has cut may be read
} Answer;

#define RESPONSE_CUT_WORDS                                                                         \
    "the body was cut at the 8 MiB cap; to check only its start, also assert truncated"

static inline bool response_value_refuses_body(const Answer *answer) {
    return transcript_response(answer->transcript)->truncated && !answer->accepts_cut;
}

// The key of that item in a response.
#define RESPONSE_ITEM_KEY "item"

// One of NAMES_OF_RESPONSE, or NAME_RESPONSE for all as a lazy value. It borrows from the answer.
// Where no response came, all are absent but `request`, `redirects`, `duration` and `reused`. A
// body that broke off or cannot be decoded is absent. One that is refused is an error, as is its
// size.
Value response_value_field(const Answer *answer, Name name, Arena *arena);
// Every value of one header, as a list.
Value response_value_header_list(const Answer *answer, Slice header, Arena *arena);

// The `keys` of any lazy value that stands for a response.
Value response_value_keys(const Lazy *response, Arena *arena);
// The same for one that has an item.
Value response_value_keys_with_item(const Lazy *response, Arena *arena);
