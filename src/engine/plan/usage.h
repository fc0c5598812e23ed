// Which names an expression may use where it stands, and what each of them refers to.
#pragma once

#include "plan/site.h"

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
    UseRange item_reads;         // those of that `over`
} Context;

// Reports the names that are out of scope or unknown, and adds the rest to the load's uses.
bool usage_check(const Site *site, const Context *context, const Expr *expr);

// Reports a field that only other kinds of step have.
bool usage_check_fields(const Site *site, const Step *step, const Expr *expr);

// Reports a name that is no task of the file or its includes.
bool usage_find_task(const Site *site, Slice name, uint32_t *task);

// Checks the reads of results that came before their task, once every task has been read.
void usage_finish(Source *source);
