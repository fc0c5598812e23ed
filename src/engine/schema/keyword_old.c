#include "schema/keyword_old.h"

static Value beside(const Compiler *compiler, Slice keyword) {
    return value_field(compiler->schema->source, keyword, NULL);
}

static bool is_set(const Compiler *compiler, Slice keyword) {
    Value flag = beside(compiler, keyword);
    return flag.kind == VALUE_BOOLEAN && flag.boolean;
}

bool keyword_old_items(Compiler *compiler, const Value *value, void *field) {
    ListRules *rules = field;
    if (value->kind != VALUE_LIST)
        return keyword_value_schema(compiler, value, &rules->items);
    return !value->len || keyword_value_schemas(compiler, value, &rules->prefix);
}

bool keyword_old_additional_items(Compiler *compiler, const Value *value, void *field) {
    ListRules *rules = field;
    const Schema *unused = NULL;
    bool follows_tuple = beside(compiler, SLICE("items")).kind == VALUE_LIST;
    return keyword_value_schema(compiler, value, follows_tuple ? &rules->items : &unused);
}

bool keyword_old_minimum(Compiler *compiler, const Value *value, void *field) {
    NumberRules *rules = field;
    bool excludes = is_set(compiler, SLICE("exclusiveMinimum"));
    return keyword_value_bound(compiler, value,
                               excludes ? &rules->exclusive_minimum : &rules->minimum);
}

bool keyword_old_maximum(Compiler *compiler, const Value *value, void *field) {
    NumberRules *rules = field;
    bool excludes = is_set(compiler, SLICE("exclusiveMaximum"));
    return keyword_value_bound(compiler, value,
                               excludes ? &rules->exclusive_maximum : &rules->maximum);
}

// Generators put the later drafts' number here too, and it can mean only one thing.
bool keyword_old_exclusive(Compiler *compiler, const Value *value, void *field) {
    bool unused = false;
    return value->kind == VALUE_NUMBER ? keyword_value_bound(compiler, value, field)
                                       : keyword_value_flag(compiler, value, &unused);
}

bool keyword_old_types(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_types(compiler, value, field))
        return false;
    if (is_set(compiler, SLICE("nullable")))
        *(TypeSet *)field |= type_set_of(value_of_kind(VALUE_NIL));
    return true;
}

bool keyword_old_nullable(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    bool unused = false;
    return keyword_value_flag(compiler, value, &unused);
}
