#include "expr/builtin.h"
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
        !gap_exists(value_field(arguments[0], value_text(arguments[1]), evaluator->arena)));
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
    bool lacking = gap_exists(value) ? gap_kind(value) <= GAP_UNKNOWN : gap_follows_from(value);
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
    if (gap_exists(values))
        return evaluator_fail(evaluator, call, "there is no response here");
    if (values.len || call->subject->op != OP_LITERAL)
        return values;
    Arena *arena = evaluator->arena;
    Slice meant =
        typo_find_key(scope->lookup(scope, NAME_HEADERS, arena), value_text(arguments[0]), arena);
    if (!meant.len)
        return values;
    return gap_report(evaluator->trace, NULL, GAP_MISTAKE,
                      "%.*s finds no header%s If not, test has(headers, %.*s) first",
                      SLICE_ARG(call->text), typo_question(meant, arena),
                      SLICE_ARG(call->subject->text));
}
