#include "expr/builtin.h"
#include "expr/xpath.h"

static Value find(Evaluator *evaluator, const Node *call, const Value *arguments, XpathWant want) {
    Value found;
    Error error;
    XpathCache own = {0}, *shared = evaluator->occasion ? evaluator->occasion->xpath_cache : NULL;
    bool is_evaluated =
        xpath_find(shared ? shared : &own, value_text(arguments[0]), value_text(arguments[1]), want,
                   evaluator->arena, &found, &error);
    xpath_cache_free(&own);
    if (!is_evaluated)
        return evaluator_fail(evaluator, call, error.message.data);
    if (!gap_exists(found))
        return found;
    return gap_report(evaluator->trace, NULL, GAP_MISSING, "%.*s is absent; nothing matches",
                      SLICE_ARG(call->text));
}

Value builtin_xpath(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return find(evaluator, call, arguments, XPATH_WANT_ONE);
}

Value builtin_xpath_all(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return find(evaluator, call, arguments, XPATH_WANT_ALL);
}
