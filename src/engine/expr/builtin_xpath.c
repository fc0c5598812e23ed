#include "expr/builtin.h"
#include "expr/xpath.h"

Value builtin_xpath(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value found;
    Error error;
    if (!xpath_find(value_text(arguments[0]), value_text(arguments[1]), evaluator->arena, &found,
                    &error))
        return evaluator_fail(evaluator, call, error.message.data);
    if (!gap_exists(found))
        return found;
    return gap_report(evaluator->trace, NULL, GAP_MISSING, "%.*s is absent; nothing matches",
                      SLICE_ARG(call->text));
}
