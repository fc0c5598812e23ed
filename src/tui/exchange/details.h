// What is said of the open exchange beside its bodies, as a list of sections: the error, a repeat's
// statuses, the assertions, the notes, and the parts with their fields.
#pragma once

#include "tui/scene.h"

typedef enum {
    DETAIL_TITLE,
    DETAIL_WORDS,
    DETAIL_ERROR,
    DETAIL_STATUSES,
    DETAIL_ELSEWHERE, // leads to the exchange that the step's verdicts are about
    DETAIL_VERDICT,
    DETAIL_READING, // a line of the explanation of the verdict above it
    DETAIL_UNTIL,   // of a poll that goes on, or a line of its explanation
    DETAIL_RESULT,
    DETAIL_PART,
    DETAIL_FIELD, // of a part, such as a header
} DetailKind;

// One paragraph. Its text is a head and a tail, each in its own role.
typedef struct {
    DetailKind kind;
    State state;   // of a verdict
    uint32_t item; // which error, which verdict, or which field in order of name
    uint32_t line; // of that verdict's explanation; or which part
    bool leads_on; // Enter opens the exchange that it is about
    size_t start, len, head_len;
    Role head_role, tail_role;
} Detail;

// A zeroed one is empty.
typedef struct {
    VECTOR(Detail) list;
    Buffer text;
} Details;

// For a focus with something to open. While `withholds`, no value of a header or of an assertion is
// among them.
void details_build(Details *details, const Focus *focus, Scrubber *scrubber, bool withholds);
void details_free(Details *details);

Slice details_text(const Details *details, const Detail *detail);
// The index of the one that is about the same thing, or the length of the list.
size_t details_find(const Details *details, const Detail *like);
// Where a reader starts: the first verdict that did not hold, or else the first paragraph.
size_t details_start(const Details *details);
// The last of those that belong to the one at `index`, as its readings do to a verdict.
size_t details_block_end(const Details *details, size_t index);

// What a verdict or one of its lines read, or NULL.
const ExplanationLine *details_reading(const Detail *detail, const Focus *focus);

// What is copied from a detail, always scrubbed. Each returns whether there is any.
// A header's value, what an assertion read, or an error.
bool details_copy_value(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out);
// The expression that reads that value.
bool details_copy_path(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out);

// Whether a line is `EXPRESSION = VALUE`, with what may be only the start of that value.
bool details_reading_is_cut(const ExplanationLine *reading);
