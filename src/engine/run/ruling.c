#include "run/ruling.h"

#include "run/control.h"

static TaskChange skipped(Cause cause, uint32_t subject) {
    return (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
}

static TaskChange rule_on_clean_up(const Roster *roster, const Task *task, bool upstream_started) {
    if (task->need_count && !upstream_started)
        return skipped(CAUSE_NO_UPSTREAM, 0);
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
        if (!generation_has_results(roster->generation, need->task, need->results))
            return skipped(CAUSE_NO_RESULT, need->task);
    return (TaskChange){.state = STATE_WAITING};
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

Ruling ruling_make(const Roster *roster, uint32_t task, bool upstream_started) {
    const Task *planned = &roster_plan(roster)->tasks[task];
    Ruling ruling = {0};
    if (planned->always)
        ruling.end = rule_on_clean_up(roster, planned, upstream_started);
    return ruling.end.state == STATE_WAITING && planned->when.expr
               ? rule_on_when(roster, task, planned->when)
               : ruling;
}
