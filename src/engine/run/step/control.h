// The expressions that decide what is sent: `when`, `over` and `while`.
#pragma once

#include "plan/plan.h"

// As expr_evaluate, and false too where the value is not of this kind: a boolean or a list.
bool control_evaluate(const Expr *expr, ValueKind kind, const Evaluation *evaluation, Value *value,
                      Error *error);

// An errored step, whose error is the key and the cause.
StepResult *control_fault(uint32_t step, const char *key, uint32_t line, Slice cause);
