// All that there is to show about one expression. Nothing in it is scrubbed yet.
#pragma once

#include "expr/facts.h"
#include "tui/body/body_pane.h"
#include "tui/prompt/completion.h"

// The values that an expression starts from. The scrubber cannot know a secret once it is reshaped,
// but it can tell whether one went in.
typedef struct {
    Slice key, json;
    Slice text;         // of a string or a number
    bool is_credential; // it is one, or holds one, that no key marks
    bool is_unchecked;  // too large to search on every key, or not plain data; `json` is empty
} InputValue;

typedef struct {
    const InputValue *items;
    size_t count;
} InputValues;

// The assertion that an expression stands for: itself if it is a test, and else `it == its value`.
// In a step that repeats, one about a single response becomes one about all, or any, of them.
typedef struct {
    Slice text;         // empty where there is none
    Slice refusal;      // and why
    InputValue literal; // the value that it spells out; its `json` is empty for none
    bool holds;
} Proposal;

typedef struct {
    Slice source;
    size_t cursor;
    bool proposes;
    const Scene *scene; // in which a tree will be drawn
} Question;

typedef struct {
    Error fault;    // why it has no value; a syntax error has a column
    ValueKind kind; // of its value
    bool is_true;
    Piece value;                  // unless it has a tree
    BodyPane *tree;               // of a list or an object that is not empty
    const ExplanationLine *lines; // what a test read
    size_t line_count;
    const char *caveat; // or NULL
    // Its value may be a secret that the scrubber would not know, if an input is one.
    bool is_derived;
    bool hides_strings;   // as in a Transcript that it may have read
    bool spells_reshaped; // as in an ExprOutline
    InputValues inputs;
    Completion completion;
    Proposal proposal; // where the question asked for one
    Arena arena;
} PromptResult;

// It borrows nothing.
PromptResult *prompt_result_make(PromptScope *scope, Question question);
// Accepts NULL.
void prompt_result_free(PromptResult *result);

// Whether its value, or for a test what it read, must be hidden along with secrets.
bool prompt_result_is_hidden(const PromptResult *result, Scrubber *scrubber);
// Its tree, unless that must be hidden or held back. Accepts NULL.
BodyPane *prompt_result_shown_tree(const PromptResult *result, const Scene *scene);
// Whether its proposal would put a secret, in any form, into a plan.
bool prompt_result_proposes_secret(const PromptResult *result, Scrubber *scrubber);
