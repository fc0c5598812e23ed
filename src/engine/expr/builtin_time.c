#include "expr/builtin.h"

// In whole microseconds, because many servers refuse a finer fraction.
Value builtin_now(Evaluator *evaluator, UNUSED const Node *call, UNUSED const Value *arguments) {
    Occasion *occasion = evaluator->occasion;
    if (!occasion->now)
        occasion->now = clock_wall();
    Nanos now = occasion->now - occasion->now % MICROSECOND;
    return value_time((Instant){now / SECOND, (uint32_t)(now % SECOND)});
}

Value builtin_time(Evaluator *evaluator, const Node *call, const Value *arguments) {
    if (arguments[0].kind == VALUE_TIME)
        return arguments[0];
    Instant instant;
    if (instant_parse(value_text(arguments[0]), &instant))
        return value_time(instant);
    return evaluator_fail(
        evaluator, call,
        "the text is neither a time with its zone, such as 2024-05-31T09:30:00Z, nor an HTTP date");
}

Value builtin_unix(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return value_integer(evaluator->arena, arguments[0].seconds);
}
