// A plan's scalars to expressions and templates, with their names checked. Each function reports
// what is amiss and returns NULL.
#pragma once

#include "plan/load/site.h"

typedef enum {
    STAGE_ENV,
    STAGE_DEFAULTS,
    STAGE_ROW,
    STAGE_WHEN,
    STAGE_OVER,
    STAGE_REQUEST,
    STAGE_WHILE,
    STAGE_RESPONSE,
} Stage;

// Where an expression stands.
typedef struct Context {
    Stage stage;
    uint32_t task; // from STAGE_ROW on
    StepMode mode;
    bool has_item, has_previous; // in the request of a step with `over`, or with `while`
    bool has_message;            // in the `where` of a receive
    UseRange item_reads;         // those of that `over`
} Context;

// Reports a field that only other kinds of step have.
bool compile_check_fields(const Site *site, const Step *step, const Expr *expr);

// Reports a name that is no task of the file or its includes.
bool compile_find_task(const Site *site, Slice name, uint32_t *task);

// Checks the reads of results that came before their task, once every task has been read.
void compile_finish(Source *source);

const Expr *compile_expression(const Site *site, const Context *context);
// One that must yield true or false.
const Expr *compile_condition(const Site *site, const Context *context);
const Template *compile_template(const Site *site, const Context *context);
// For text that stands in for the site's own.
const Template *compile_text(const Site *site, const Context *context, Slice text);
