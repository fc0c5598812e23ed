#include "run/schedule/run_condition.h"

#include "check/check.h"
#include "run/schedule/clean_up.h"

static TaskChange skipped(Cause cause, uint32_t subject) {
    return (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
}

static RunCondition evaluate_when(const TaskTable *table, uint32_t task, Assertion when) {
    const StepScope scope =
        step_scope_make(task_table_plan(table), table->generation->results, task);
    Arena scratch = {0};
    Value truth;
    Error error;
    RunCondition condition = {0};
    if (!control_evaluate(when.expr, VALUE_BOOLEAN,
                          &(Evaluation){.scope = &scope.scope, .arena = &scratch}, &truth, &error))
        condition = (RunCondition){{.state = STATE_ERRORED},
                                   control_fault(0, "when", when.line, error.message)};
    else if (!truth.boolean)
        condition.end = skipped(CAUSE_WHEN, task);
    if (condition.fault)
        condition.fault->is_when = true;
    arena_free(&scratch);
    return condition;
}

RunCondition run_condition_evaluate(const TaskTable *table, uint32_t task, Effect upstream) {
    const Task *planned = &task_table_plan(table)->tasks[task];
    RunCondition condition = {0};
    if (planned->is_left_out)
        condition.end = skipped(CAUSE_SKIP_TAG, task);
    else if (planned->always)
        condition.end = clean_up_decide(table->generation, task, upstream);
    if (condition.end.state == STATE_WAITING && planned->details->missing_secret.len)
        return (RunCondition){
            {.state = STATE_ERRORED},
            control_fault(0, "secretRef", planned->line, planned->details->missing_secret)};
    return condition.end.state == STATE_WAITING && planned->details->when.expr
               ? evaluate_when(table, task, planned->details->when)
               : condition;
}

static void gather(Generation *generation, uint32_t join, Slice name) {
    const Task *planned = &generation->plan->tasks[join];
    VECTOR(Value) values = {0};
    for (uint32_t i = 0; i < planned->need_count; i++) {
        Value value = results_find(&generation->results[planned->needs[i].task], name);
        if (value.kind != VALUE_ABSENT)
            VECTOR_PUSH(&values, value);
    }
    if (values.count)
        results_add(&generation->results[join], name, value_list(values.items, values.count));
    VECTOR_FREE(&values);
}

static void gather_all(Generation *generation, uint32_t join) {
    const Task *row = &generation->plan->tasks[join + 1];
    results_free(&generation->results[join]);
    for (const Step *step = row->steps; step < row->steps + row->step_count; step++)
        for (size_t i = 0; !step->caller && i < step->capture_count; i++)
            gather(generation, join, step->captures[i].name);
}

// A false `when` is named as the cause only where it held back every row.
TaskChange run_condition_of_join(const TaskTable *table, uint32_t join) {
    gather_all(table->generation, join);
    const Task *planned = &task_table_plan(table)->tasks[join];
    TaskChange end = {.state = STATE_PASSED};
    bool all_by_choice = true;
    for (uint32_t row = join + planned->need_count; row > join; row--) {
        all_by_choice &= cause_is_choice(table->states[row].cause);
        if (table->states[row].state != STATE_PASSED)
            end = (TaskChange){.state = STATE_SKIPPED, .cause = CAUSE_NEEDS, .subject = row};
    }
    return all_by_choice ? table->states[join + 1] : end;
}
