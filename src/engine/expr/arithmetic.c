#include "expr/operators.h"

#include "expr/function.h"
#include "expr/url_marks.h"

static const char too_long[] = "the duration is over the limit of 292 years";

// A duration counts as its nanoseconds.
static Slice digits_of(Value quantity, Arena *arena) {
    return value_text(quantity.kind == VALUE_DURATION ? value_integer(arena, quantity.duration)
                                                      : quantity);
}

// Absent where the operation has no meaning.
static ValueKind result_kind(NumberOperation operation, ValueKind a, ValueKind b) {
    if (!(KIND(a) & KINDS_QUANTITY) || !(KIND(b) & KINDS_QUANTITY))
        return VALUE_ABSENT;
    if (a == VALUE_NUMBER && b == VALUE_NUMBER)
        return VALUE_NUMBER;
    if (operation == NUMBER_MULTIPLY)
        return a != b ? VALUE_DURATION : VALUE_ABSENT;
    if (operation == NUMBER_DIVIDE && a == VALUE_DURATION)
        return a != b ? VALUE_DURATION : VALUE_NUMBER;
    return a == b ? VALUE_DURATION : VALUE_ABSENT;
}

static Value fail_on_kinds(Evaluator *evaluator, const Node *node, NumberOperation operation,
                           Value a, Value b) {
    static const char *const verbs[] = {
        [NUMBER_ADD] = "add",       [NUMBER_SUBTRACT] = "subtract", [NUMBER_MULTIPLY] = "multiply",
        [NUMBER_DIVIDE] = "divide", [NUMBER_REMAINDER] = "divide",
    };
    bool mixes_text = (KIND(a.kind) | KIND(b.kind)) == (KIND(VALUE_STRING) | KIND(VALUE_NUMBER));
    Slice words = arena_format(evaluator->arena, "cannot %s %s and %s%s", verbs[operation],
                               absence_kind_words(a), absence_kind_words(b),
                               mixes_text ? "; convert one with number() or string()" : "");
    return evaluator_fail(evaluator, node, words.data);
}

static Value apply_to_time(Evaluator *evaluator, const Node *node, NumberOperation operation,
                           Value a, Value b) {
    bool adds = operation == NUMBER_ADD, subtracts = operation == NUMBER_SUBTRACT;
    if (subtracts && a.kind == b.kind) {
        Nanos difference = 0;
        return instant_subtract(value_instant(a), value_instant(b), &difference)
                   ? value_duration(difference)
                   : evaluator_fail(evaluator, node, too_long);
    }
    if (adds && a.kind == VALUE_DURATION)
        return apply_to_time(evaluator, node, operation, b, a);
    if (b.kind != VALUE_DURATION || !(adds || subtracts))
        return fail_on_kinds(evaluator, node, operation, a, b);
    Value shift = adds ? b : arithmetic_negate(evaluator, node, b);
    Instant sum = {0};
    if (is_absent(shift))
        return shift;
    return instant_add(value_instant(a), shift.duration, &sum)
               ? value_time(sum)
               : evaluator_fail(evaluator, node, "the time is outside the years 0 to 9999");
}

Value arithmetic_apply(Evaluator *evaluator, const Node *node, NumberOperation operation, Value a,
                       Value b) {
    if (a.kind == VALUE_TIME || b.kind == VALUE_TIME)
        return apply_to_time(evaluator, node, operation, a, b);
    Arena *arena = evaluator->arena;
    ValueKind kind = result_kind(operation, a.kind, b.kind);
    if (kind == VALUE_ABSENT)
        return fail_on_kinds(evaluator, node, operation, a, b);
    Slice digits;
    Error error;
    if (!number_apply(operation, digits_of(a, arena), digits_of(b, arena), arena, &digits, &error))
        return evaluator_fail(evaluator, node, error.message.data);
    if (kind == VALUE_NUMBER)
        return value_of_text(VALUE_NUMBER, digits);
    Nanos duration = 0;
    if (!number_round(digits, 0, arena, &digits, &error) || !number_to_int64(digits, &duration))
        return evaluator_fail(evaluator, node, too_long);
    return value_duration(duration);
}

Value arithmetic_negate(Evaluator *evaluator, const Node *node, Value subject) {
    if (absence_follows_from(subject))
        return absence_from(evaluator->trace, node->subject, subject);
    if (subject.kind == VALUE_NUMBER)
        return value_of_text(VALUE_NUMBER, number_negate(value_text(subject), evaluator->arena));
    if (subject.kind == VALUE_DURATION)
        return arithmetic_apply(evaluator, node, NUMBER_SUBTRACT, value_duration(0), subject);
    return evaluator_fail(evaluator, node, "only a number or a duration has a sign");
}

// Leaves room where another + follows, so that a long chain is not copied again at each step.
static Value join(Evaluator *evaluator, const Node *node, Cursor *cursor, Slice tail) {
    Slice head = value_text(cursor->value);
    size_t len = head.len + tail.len;
    if (len > EVALUATOR_MAX_TEXT)
        return evaluator_fail_too_long(evaluator, node);
    if (tail.len == 0)
        return value_string(head);
    bool continues = node->next && node->next->op == OP_ARITHMETIC;
    char *text = (char *)head.data;
    if (cursor->room < tail.len) {
        cursor->room = tail.len + (continues ? len : 0);
        text = arena_alloc(evaluator->arena, head.len + cursor->room);
        if (head.len)
            memcpy(text, head.data, head.len);
    }
    memcpy(text + head.len, tail.data, tail.len);
    cursor->room -= tail.len;
    return value_string((Slice){text, len});
}

Value arithmetic_step(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    const Node *operand = node->operands[0];
    Value left = absence_from(evaluator->trace, node->subject, cursor->value);
    Value right = absence_from(evaluator->trace, operand, evaluator_value(evaluator, operand));
    if (is_absent(left) || is_absent(right))
        return absence_worse(left, right);
    if (node->subject->op != OP_ARITHMETIC)
        cursor->room = 0;
    if (node->operation != NUMBER_ADD || left.kind != VALUE_STRING || right.kind != VALUE_STRING)
        return arithmetic_apply(evaluator, node, node->operation, left, right);
    Value joined = join(evaluator, node, cursor, value_text(right));
    if (joined.kind == VALUE_STRING)
        joined.url_marks = url_marks_join(node, left, right, value_text(joined));
    return joined;
}
