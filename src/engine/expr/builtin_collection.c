// The functions on lists, objects and quantities.
#include "expr/function.h"
#include "expr/operators.h"
#include "expr/typo.h"

#include <unistr.h>

Value builtin_keys_of(Value object, Arena *arena) {
    if (object.kind == VALUE_LAZY)
        return object.lazy->type->keys(object.lazy, arena);
    Value *keys = ARENA_ARRAY(arena, Value, object.len);
    for (uint32_t i = 0; i < object.len; i++)
        keys[i] = value_string(object.members[i].key);
    return value_list(keys, object.len);
}

Value builtin_first_keys_of(Value object, uint32_t most, Arena *arena) {
    object.len = object.len < most ? object.len : most;
    Value keys = builtin_keys_of(object, arena);
    return value_list(keys.items, keys.len < most ? keys.len : most);
}

size_t builtin_length_of(Value value, Arena *arena) {
    if (value.kind == VALUE_STRING)
        return u8_mbsnlen((const uint8_t *)value.text, value.len);
    return value.kind == VALUE_LAZY ? builtin_keys_of(value, arena).len : value.len;
}

Value builtin_len(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return value_integer(evaluator->arena,
                         (int64_t)builtin_length_of(arguments[0], evaluator->arena));
}

Value builtin_has(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return value_boolean(
        !is_absent(value_field(arguments[0], value_text(arguments[1]), evaluator->arena)));
}

Value builtin_keys(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return builtin_keys_of(arguments[0], evaluator->arena);
}

Value builtin_values(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    Value object = value_force(arguments[0], evaluator->arena);
    Value *values = ARENA_ARRAY(evaluator->arena, Value, object.len);
    for (uint32_t i = 0; i < object.len; i++)
        values[i] = object.members[i].value;
    return value_list(values, object.len);
}

Value builtin_flatten(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value list = arguments[0];
    size_t count = 0;
    for (uint32_t i = 0; i < list.len; i++)
        count += list.items[i].kind == VALUE_LIST ? list.items[i].len : 1;
    if (count > BUILTIN_MAX_ELEMENTS)
        return evaluator_fail(evaluator, call,
                              "the result is over the limit of 10 million elements");
    Value *items = arena_alloc(evaluator->arena, count * sizeof *items), *next = items;
    for (uint32_t i = 0; i < list.len; i++) {
        Value part =
            list.items[i].kind == VALUE_LIST ? list.items[i] : value_list(&list.items[i], 1);
        for (uint32_t j = 0; j < part.len; j++)
            *next++ = part.items[j];
    }
    return value_list(items, count);
}

Value builtin_unique(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return value_set_distinct(arguments[0], evaluator->arena);
}

Value builtin_default(UNUSED Evaluator *evaluator, UNUSED const Node *call,
                      const Value *arguments) {
    Value value = arguments[0];
    bool lacking =
        is_absent(value) ? absence_kind(value) <= ABSENT_UNKNOWN : absence_follows_from(value);
    return lacking ? arguments[1] : value;
}

Value builtin_raw(UNUSED Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return arguments[0];
}

Value builtin_header_values(Evaluator *evaluator, const Node *call, const Value *arguments) {
    const Scope *scope = evaluator->scope;
    Value values = {0};
    if (scope->header_values)
        values = scope->header_values(scope, value_text(arguments[0]), evaluator->arena);
    if (is_absent(values))
        return evaluator_fail(evaluator, call, "there is no response here");
    if (values.len || call->subject->op != OP_LITERAL)
        return values;
    Arena *arena = evaluator->arena;
    Slice meant =
        typo_find_key(scope->lookup(scope, names_first(names_with(FIELD_IS_HEADERS)), arena),
                      value_text(arguments[0]), arena);
    if (!meant.len)
        return values;
    return absence_report(evaluator->trace, NULL, ABSENT_MISTAKE,
                          "%.*s finds no header%s If not, test has(headers, %.*s) first",
                          SLICE_ARG(call->text), typo_question(meant, arena),
                          SLICE_ARG(call->subject->text));
}

// The list, if its elements are all of one of the kinds; else an absence.
static Value uniform(Evaluator *evaluator, const Node *call, Value list, KindSet kinds) {
    for (uint32_t i = 0; i < list.len; i++) {
        Value item = list.items[i];
        if (item.kind == list.items[0].kind && KIND(item.kind) & kinds)
            continue;
        Absence absence = item.kind == VALUE_NIL              ? ABSENT_UNKNOWN
                          : item.kind == VALUE_NOT_APPLICABLE ? ABSENT_NOT_APPLICABLE
                                                              : ABSENT_ERROR;
        const char *wanted = i ? absence_kind_words(list.items[0]) : "a number";
        return absence_report(evaluator->trace, NULL, absence, "%.*s: element %u is %s, not %s",
                              SLICE_ARG(call->text), i, absence_kind_words(item), wanted);
    }
    return list;
}

static Value orderable(Evaluator *evaluator, const Node *call, Value list) {
    return uniform(evaluator, call, list, KINDS_QUANTITY | KIND(VALUE_STRING) | KIND(VALUE_TIME));
}

static Value of_empty_list(Evaluator *evaluator, const Node *call) {
    return absence_report(evaluator->trace, NULL, ABSENT_UNKNOWN,
                          "%.*s is unknown; the list is empty", SLICE_ARG(call->text));
}

Value builtin_sum(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value list = uniform(evaluator, call, arguments[0], KINDS_QUANTITY);
    if (is_absent(list))
        return list;
    Value sum = list.len ? list.items[0] : value_of_text(VALUE_NUMBER, SLICE("0"));
    for (uint32_t i = 1; i < list.len && !is_absent(sum); i++) {
        Arena mark = *evaluator->arena;
        sum = arithmetic_apply(evaluator, call, NUMBER_ADD, sum, list.items[i]);
        sum = evaluator_keep_only(evaluator, sum, mark);
    }
    return sum;
}

// `sign` is that of the order in which a better element stands to the best so far.
static Value extreme(Evaluator *evaluator, const Node *call, Value argument, int sign) {
    Value list = orderable(evaluator, call, argument);
    if (is_absent(list))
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
    if (is_absent(list))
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

// The least duration that so many do not exceed. A sort would need two copies of a list of
// millions.
static Value duration_of_rank(Value list, uint32_t rank) {
    Nanos low = INT64_MIN, high = INT64_MAX;
    while (low < high) {
        const Nanos middle = low + (Nanos)(((uint64_t)high - (uint64_t)low) / 2);
        Nanos below = low, above = high; // the nearest on either side
        uint32_t count = 0;
        for (uint32_t i = 0; i < list.len; i++) {
            const Nanos time = list.items[i].duration;
            count += time <= middle;
            below = time <= middle && time > below ? time : below;
            above = time > middle && time < above ? time : above;
        }
        if (count >= rank)
            high = below;
        else
            low = above;
    }
    return value_duration(low);
}

Value builtin_percentile(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice percent = value_text(arguments[1]);
    if (number_compare(percent, SLICE("0")) < 0 || number_compare(percent, SLICE("100")) > 0)
        return evaluator_fail(evaluator, call, "a percentile is from 0 to 100");
    Value list = uniform(evaluator, call, arguments[0], KINDS_QUANTITY);
    if (is_absent(list))
        return list;
    if (list.len == 0)
        return of_empty_list(evaluator, call);
    Value scaled = arithmetic_apply(evaluator, call, NUMBER_MULTIPLY, arguments[1],
                                    value_integer(evaluator->arena, list.len));
    if (is_absent(scaled))
        return scaled;
    uint32_t rank = nearest_rank(value_text(scaled), list.len, evaluator->arena);
    if (list.items[0].kind == VALUE_DURATION)
        return duration_of_rank(list, rank);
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
    if (!is_absent(arguments[1]) && !number_to_int64(value_text(arguments[1]), &places))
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
