#include "expr/arithmetic.h"
#include "expr/builtin.h"
#include "expr/comparison.h"

// The list, if its elements are all of one of the kinds; else a gap.
static Value uniform(Evaluator *evaluator, const Node *call, Value list, KindSet kinds) {
    for (uint32_t i = 0; i < list.len; i++) {
        Value item = list.items[i];
        if (item.kind == list.items[0].kind && KIND(item.kind) & kinds)
            continue;
        Gap gap = item.kind == VALUE_NIL              ? GAP_UNKNOWN
                  : item.kind == VALUE_NOT_APPLICABLE ? GAP_NOT_APPLICABLE
                                                      : GAP_ERROR;
        const char *wanted = i ? gap_kind_words(list.items[0]) : "a number";
        return gap_report(evaluator->trace, NULL, gap, "%.*s: element %u is %s, not %s",
                          SLICE_ARG(call->text), i, gap_kind_words(item), wanted);
    }
    return list;
}

static Value orderable(Evaluator *evaluator, const Node *call, Value list) {
    return uniform(evaluator, call, list, KINDS_QUANTITY | KIND(VALUE_STRING) | KIND(VALUE_TIME));
}

static Value of_empty_list(Evaluator *evaluator, const Node *call) {
    return gap_report(evaluator->trace, NULL, GAP_UNKNOWN, "%.*s is unknown; the list is empty",
                      SLICE_ARG(call->text));
}

Value builtin_sum(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value list = uniform(evaluator, call, arguments[0], KINDS_QUANTITY);
    if (gap_exists(list))
        return list;
    Value sum = list.len ? list.items[0] : value_of_text(VALUE_NUMBER, SLICE("0"));
    for (uint32_t i = 1; i < list.len && !gap_exists(sum); i++) {
        Arena mark = *evaluator->arena;
        sum = arithmetic_apply(evaluator, call, NUMBER_ADD, sum, list.items[i]);
        sum = evaluator_keep_only(evaluator, sum, mark);
    }
    return sum;
}

// `sign` is that of the order in which a better element stands to the best so far.
static Value extreme(Evaluator *evaluator, const Node *call, Value argument, int sign) {
    Value list = orderable(evaluator, call, argument);
    if (gap_exists(list))
        return list;
    if (list.len == 0)
        return of_empty_list(evaluator, call);
    Value best = list.items[0];
    for (uint32_t i = 1; i < list.len; i++) {
        int order = comparison_order(list.items[i], best);
        if (sign < 0 ? order < 0 : order > 0)
            best = list.items[i];
    }
    return best;
}

Value builtin_min(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return extreme(evaluator, call, arguments[0], -1);
}

Value builtin_max(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return extreme(evaluator, call, arguments[0], 1);
}

static int order_items(const void *a, const void *b) {
    return comparison_order(*(const Value *)a, *(const Value *)b);
}

Value builtin_sorted(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value list = orderable(evaluator, call, arguments[0]);
    if (gap_exists(list))
        return list;
    Value *items = ARENA_COPY_ARRAY(evaluator->arena, list.items, list.len);
    qsort(items, list.len, sizeof *items, order_items);
    return value_list(items, list.len);
}

// The least rank whose share of `count` reaches the percentage, found without dividing.
static uint32_t nearest_rank(Slice percent_times_count, uint32_t count, Arena *arena) {
    uint32_t low = 1, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (number_compare(value_text(value_integer(arena, 100 * (int64_t)middle)),
                           percent_times_count) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Value builtin_percentile(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice percent = value_text(arguments[1]);
    if (number_compare(percent, SLICE("0")) < 0 || number_compare(percent, SLICE("100")) > 0)
        return evaluator_fail(evaluator, call, "a percentile is from 0 to 100");
    Value list = uniform(evaluator, call, arguments[0], KINDS_QUANTITY);
    if (gap_exists(list))
        return list;
    if (list.len == 0)
        return of_empty_list(evaluator, call);
    Value scaled = arithmetic_apply(evaluator, call, NUMBER_MULTIPLY, arguments[1],
                                    value_integer(evaluator->arena, list.len));
    if (gap_exists(scaled))
        return scaled;
    uint32_t rank = nearest_rank(value_text(scaled), list.len, evaluator->arena);
    return builtin_sorted(evaluator, call, arguments).items[rank - 1];
}

Value builtin_abs(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value x = arguments[0];
    if (x.kind == VALUE_DURATION)
        return x.duration < 0 ? arithmetic_negate(evaluator, call, x) : x;
    return value_of_text(VALUE_NUMBER, slice_skip(value_text(x), x.text[0] == '-'));
}

Value builtin_round(Evaluator *evaluator, const Node *call, const Value *arguments) {
    int64_t places = 0;
    if (!gap_exists(arguments[1]) && !number_to_int64(value_text(arguments[1]), &places))
        return evaluator_fail(evaluator, call, "the count of places must be a whole number");
    Slice rounded;
    Error error;
    if (!number_round(value_text(arguments[0]), places, evaluator->arena, &rounded, &error))
        return evaluator_fail(evaluator, call, error.message.data);
    return value_of_text(VALUE_NUMBER, rounded);
}

Value builtin_number(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice text = slice_trim(value_text(arguments[0]));
    while (text.len > 1 && text.data[0] == '0' && ascii_is_digit(text.data[1]))
        text = slice_skip(text, 1);
    if (text.len == 0 || number_scan(text) != text.len)
        return evaluator_fail(evaluator, call, "the text is not a number");
    return value_of_text(VALUE_NUMBER, text);
}
