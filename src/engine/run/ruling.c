#include "run/ruling.h"

#include "run/clean_up.h"
#include "run/control.h"

static TaskChange skipped(Cause cause, uint32_t subject) {
    return (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
}

static Ruling rule_on_when(const Roster *roster, uint32_t task, Assertion when) {
    const StepScope scope = step_scope_make(roster_plan(roster), roster->generation->results, task);
    Arena scratch = {0};
    Value truth;
    Error error;
    Ruling ruling = {0};
    if (!control_evaluate(when.expr, VALUE_BOOLEAN,
                          &(Evaluation){.scope = &scope.scope, .arena = &scratch}, &truth, &error))
        ruling =
            (Ruling){{.state = STATE_ERRORED}, control_fault(0, "when", when.line, error.message)};
    else if (!truth.boolean)
        ruling.end = skipped(CAUSE_WHEN, task);
    if (ruling.fault)
        ruling.fault->is_when = true;
    arena_free(&scratch);
    return ruling;
}

Ruling ruling_make(const Roster *roster, uint32_t task, Effect upstream) {
    const Task *planned = &roster_plan(roster)->tasks[task];
    Ruling ruling = {0};
    if (planned->is_left_out)
        ruling.end = skipped(CAUSE_SKIP_TAG, task);
    else if (planned->always)
        ruling.end = clean_up_decide(roster->generation, task, upstream);
    return ruling.end.state == STATE_WAITING && planned->when.expr
               ? rule_on_when(roster, task, planned->when)
               : ruling;
}
