#include "run/repeat_rules.h"

#include "run/control.h"

static StepResult *refuse(const ActiveStep *step, const char *key, Assertion control, State state,
                          const char *words) {
    Arena scratch = {0};
    Slice cause = arena_format(&scratch, "`%.*s` %s",
                               SLICE_ARG(slice_trim(expr_facts(control.expr)->source)), words);
    StepResult *fault = control_fault(step->index, key, control.line, cause);
    fault->state = state;
    arena_free(&scratch);
    return fault;
}

bool repeat_rules_take_items(ActiveStep *step, Arena *arena) {
    const Assertion over = step->planned->over;
    const StepScope scope = active_step_scope(step);
    const Evaluation evaluation = {.scope = &scope.scope, .arena = arena};
    Value list;
    Error error;
    if (!control_evaluate(over.expr, VALUE_LIST, &evaluation, &list, &error))
        step->fault = control_fault(step->index, "over", over.line, error.message);
    else if (list.len == 0)
        step->fault =
            refuse(step, "over", over, STATE_FAILED, "is an empty list, so nothing was sent");
    else if (list.len > PLAN_MAX_REPEAT)
        step->fault = refuse(step, "over", over, STATE_ERRORED,
                             "has more elements than the limit of 1,000,000");
    if (step->fault)
        return false;
    step->items = list.items;
    step->count = list.len;
    recording_keep_items(step->task->recording, list);
    return true;
}

bool repeat_rules_go_on(const ActiveStep *step, const ResponseList *responses, Tallies *tallies,
                        StepResult **fault) {
    const Assertion condition = step->planned->condition;
    StepScope scope = active_step_scope(step);
    scope.answer = step->previous;
    scope.responses = responses;
    scope.repeat_index = step->started - 1;
    Arena scratch = {0};
    const Evaluation evaluation = {.scope = &scope.scope, .arena = &scratch, .tallies = tallies};
    Value truth;
    Error error;
    if (!control_evaluate(condition.expr, VALUE_BOOLEAN, &evaluation, &truth, &error))
        *fault = control_fault(step->index, "while", condition.line, error.message);
    else if (truth.boolean && step->started == step->planned->count)
        *fault = refuse(step, "while", condition, STATE_FAILED,
                        arena_format(&scratch, "still holds at max, after %u request%s",
                                     step->started, step->started == 1 ? "" : "s")
                            .data);
    arena_free(&scratch);
    return !*fault && truth.boolean;
}
