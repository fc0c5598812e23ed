#include "run/step/control.h"

bool control_evaluate(const Expr *expr, ValueKind kind, const Evaluation *evaluation, Value *value,
                      Error *error) {
    if (!expr_evaluate(expr, evaluation, value, error))
        return false;
    return value->kind == kind ||
           error_set(error, evaluation->arena, "`%.*s` must yield %s, but its type is %s",
                     SLICE_ARG(slice_trim(expr_facts(expr)->source)),
                     kind == VALUE_LIST ? "a list" : "true or false", value_kind_name(value->kind));
}

StepResult *control_fault(uint32_t step, const char *key, uint32_t line, Slice cause) {
    StepResult *result = step_result_new(step);
    result->state = STATE_ERRORED;
    result->error = arena_format(&result->arena, "%s: %.*s", key, SLICE_ARG(cause));
    result->error_line = line;
    return result;
}
