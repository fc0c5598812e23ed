// What the prompt's expressions are about: the open exchange, and the names that its step can read.
// It borrows nothing from the record, so another thread may take it over.
#pragma once

#include "expr/expr.h"
#include "expr/scope.h"
#include "record/answer.h"
#include "tui/scene.h"

typedef struct {
    Scope base;
    Slice directory;          // of the plan
    Answer answer;            // its exchange is NULL where there is none
    Value fixed[NAME_COUNT];  // for the names from `responses` on
    Value items;              // the list of the step's `over`, or absent
    const char *no_responses; // why there are none; or NULL
    bool repeats, is_log, is_of_request;
    bool lacks_body, lacks_bodies, lacks_request_body; // the second of any of `responses`
    bool hides_strings;                                // as in a Transcript
    bool is_altered; // a log has hidden something in one of the bodies
    const atomic_bool *is_abandoned;
    Arena arena;
} PromptScope;

// With the record locked.
PromptScope *prompt_scope_new(const Scene *scene);
// For a template of a request that follows the selected task, and so reads no response.
PromptScope *prompt_scope_of_request(const Scene *scene);
// Makes `tasks` what the scene's selected task can read.
void prompt_scope_take_tasks(PromptScope *scope, const Scene *scene);
// Accepts NULL.
void prompt_scope_free(PromptScope *scope);

// NULL, with the error set, where it does not compile or reads what was not kept.
const Expr *prompt_scope_compile(const PromptScope *scope, Slice source, Arena *arena,
                                 Error *error);
// It all lives in the arena and the scope.
Inspected prompt_scope_probe(PromptScope *scope, const Expr *expr, Arena *arena);
// Both steps. Absent where either fails.
Value prompt_scope_evaluate(PromptScope *scope, Slice source, Arena *arena);
