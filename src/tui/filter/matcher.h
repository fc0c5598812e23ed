// Whether a task, a step as written or a request has what a query asks for. Only text that the
// screen would show counts, so a match says nothing about a secret.
#pragma once

#include "record/record.h"
#include "report/printer.h"
#include "tui/filter/query.h"

// A bit for each of a query's terms.
typedef uint32_t TermSet;

typedef enum { MATCH_NO, MATCH_YES, MATCH_LATER } Match;

typedef struct {
    const Record *record;
    const Query *query;
    Scrubber *scrubber; // NULL while secrets are shown
    Nanos deadline;     // on clock_now(), for the search of a body
    // Where that search was when its time was up. The terms before this one were found.
    struct BodyPlace {
        Transcript *transcript; // retained, or NULL
        uint32_t term;
        size_t part, offset;
    } place;
    Printer printer;
    Buffer printed;
} Matcher;

// It may be used again, and then starts each body afresh.
void matcher_free(Matcher *matcher);

// Leaves in `open` the terms that the task's name, tags and state do not meet. False where no
// request can meet them either.
bool matcher_task(Matcher *matcher, uint32_t task, TermSet *open);
// The terms that are left after the step's error and the verdicts that did not hold. Accepts NULL.
TermSet matcher_failure(Matcher *matcher, uint32_t task, const StepResult *result, TermSet open);
// Whether one request meets all of them. Without a transcript, it is the step as written. After
// MATCH_LATER, the next call for the same request goes on from there.
Match matcher_request(Matcher *matcher, uint32_t task, KeptTranscript request, TermSet open);
