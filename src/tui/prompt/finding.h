// All that there is to show about one expression. Nothing in it is scrubbed yet.
#pragma once

#include "tui/prompt/completion.h"
#include "tui/prompt/proposal.h"

typedef struct {
    Slice source;
    size_t cursor;
    bool proposes;
} Question;

typedef struct {
    Error fault;    // why it has no value; a slip in its text has a column
    ValueKind kind; // of its value
    bool is_true;
    Piece value;                  // whole, or words about it where `lines` hold its parts
    const ExplanationLine *lines; // those parts, or what a test read
    size_t line_count;
    const char *caveat; // or NULL
    // Its value may be a secret that the scrubber would not know, if an ingredient is one.
    bool is_derived;
    bool hides_strings;   // as in an Exchange that it may have read
    bool spells_reshaped; // as in an ExprOutline
    Ingredients ingredients;
    Completion completion;
    Proposal proposal; // where the question asked for one
    Arena arena;
} Finding;

// It borrows nothing.
Finding *finding_make(Subject *subject, Question question);
// Accepts NULL.
void finding_free(Finding *finding);

// Whether its value, or for a test what it read, must be hidden along with secrets.
bool finding_is_veiled(const Finding *finding, Scrubber *scrubber);
// Whether its proposal would put a secret, in any form, into a plan.
bool finding_proposes_secret(const Finding *finding, Scrubber *scrubber);
