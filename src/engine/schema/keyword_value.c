#include "schema/keyword_value.h"

#include "schema/reference.h"
#include "value/number.h"

bool keyword_value_expect(Compiler *compiler, const Value *value, ValueKind kind,
                          const char *words) {
    return value->kind == kind ||
           compiler_fail(compiler, value, "\"%s\" takes %s, not %s", compiler->keyword, words,
                         type_set_words_of(*value, compiler->arena));
}

bool keyword_value_id(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    if (!keyword_value_expect(compiler, value, VALUE_STRING, "a string"))
        return false;
    const Resource *resource = compiler->schema->resource;
    Slice fragment = value_text(*value), uri;
    Slice id = slice_split(&fragment, '#');
    if (fragment.len && resource->dialect & DIALECTS_NEW)
        return compiler_fail(compiler, value, "\"$id\" cannot have a fragment; use \"$anchor\"");
    if (id.len && !uri_resolve(resource->uri, id, compiler->arena, &uri))
        return compiler_fail(compiler, value, "the \"%s\" \"%.*s\" is not a URI", compiler->keyword,
                             SLICE_ARG(id));
    // Generators of the older drafts repeat an id freely, and there the first one counts.
    return !id.len || resource->dialect & DIALECTS_OLD ||
           value_equal(resource_by_uri(resource, resource->uri)->root, resource->root) ||
           compiler_fail(compiler, value, "the \"%s\" \"%.*s\" is used twice", compiler->keyword,
                         SLICE_ARG(id));
}

bool keyword_value_anchor(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    if (!keyword_value_expect(compiler, value, VALUE_STRING, "a name"))
        return false;
    const Schema *schema = compiler->schema;
    Slice name = value_text(*value);
    if (!name.len || name.data[0] == '#' || name.data[0] == '/')
        return compiler_fail(compiler, value, "\"%s\" takes a plain name", compiler->keyword);
    const Schema *first = resource_by_anchor(compiler->resources, schema->resource, name);
    return value_equal(first->source, schema->source) ||
           compiler_fail(compiler, value, "the anchor \"%.*s\" is used twice", SLICE_ARG(name));
}

bool keyword_value_reference(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_STRING,
                              value->kind == VALUE_NIL ? "a string (quote a # in YAML)"
                                                       : "a string"))
        return false;
    Error *error = compiler->error;
    Schema *target = reference_follow(compiler->resources, compiler->schema->resource,
                                      value_text(*value), error);
    if (target)
        *(const Schema **)field = compiler_enqueue(compiler, target);
    else if (!error->line)
        compiler_fail(compiler, value, "broken \"%s\": %.*s", compiler->keyword,
                      SLICE_ARG(error->message));
    return target != NULL;
}

bool keyword_value_dynamic_reference(Compiler *compiler, const Value *value, void *field) {
    DynamicReference *reference = field;
    if (!keyword_value_reference(compiler, value, &reference->target))
        return false;
    Slice anchor = value_text(*value);
    slice_split(&anchor, '#');
    if (resource_dynamic_anchor(reference->target->resource, anchor))
        reference->anchor = anchor;
    return true;
}

bool keyword_value_schema(Compiler *compiler, const Value *value, void *field) {
    Schema *schema = resource_schema(compiler->resources, compiler->schema->resource, *value);
    if (schema) {
        *(const Schema **)field = compiler_enqueue(compiler, schema);
        return true;
    }
    bool is_tuple = value->kind == VALUE_LIST && strcmp(compiler->keyword, "items") == 0 &&
                    compiler->schema->resource->dialect & DIALECTS_NEW;
    return compiler_fail(compiler, value, "\"%s\" has %s where a schema belongs%s",
                         compiler->keyword, type_set_words_of(*value, compiler->arena),
                         is_tuple ? "; a schema for each position goes in \"prefixItems\"" : "");
}

bool keyword_value_schemas(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_LIST, "an array of schemas"))
        return false;
    if (!value->len)
        return compiler_fail(compiler, value, "\"%s\" cannot be empty", compiler->keyword);
    SchemaList *list = field;
    *list = (SchemaList){ARENA_ARRAY(compiler->arena, const Schema *, value->len), value->len};
    for (size_t i = 0; i < value->len; i++)
        if (!keyword_value_schema(compiler, &value->items[i], &list->items[i]))
            return false;
    return true;
}

bool keyword_value_properties(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_OBJECT, "an object of schemas"))
        return false;
    Property *items = ARENA_ARRAY(compiler->arena, Property, value->len);
    Value *keys = ARENA_ARRAY(compiler->arena, Value, value->len);
    for (size_t i = 0; i < value->len; i++) {
        items[i].key = value->members[i].key;
        keys[i] = value_string(items[i].key);
        if (!keyword_value_schema(compiler, &value->members[i].value, &items[i].schema))
            return false;
    }
    *(Properties *)field = (Properties){
        items, value->len, value_set_of(value_list(keys, value->len), compiler->arena)};
    return true;
}

bool keyword_value_definitions(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    Properties unused;
    return keyword_value_properties(compiler, value, &unused);
}

static bool compile_pattern(Compiler *compiler, const Value *place, Slice source,
                            SchemaPattern *pattern) {
    Error error = {0};
    *pattern =
        (SchemaPattern){pattern_compile(source, PATTERN_ECMA, compiler->arena, &error), source};
    return pattern->compiled || compiler_fail(compiler, place, "bad pattern \"%.*s\": %.*s",
                                              SLICE_ARG(source), SLICE_ARG(error.message));
}

bool keyword_value_pattern(Compiler *compiler, const Value *value, void *field) {
    return keyword_value_expect(compiler, value, VALUE_STRING, "a string") &&
           compile_pattern(compiler, value, value_text(*value), field);
}

bool keyword_value_pattern_properties(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_OBJECT, "an object of schemas"))
        return false;
    const PatternProperty **first = field;
    for (size_t i = value->len; i-- > 0;) {
        const Member *member = &value->members[i];
        PatternProperty *property = ARENA_NEW(compiler->arena, PatternProperty);
        if (!compile_pattern(compiler, &member->value, member->key, &property->pattern) ||
            !keyword_value_schema(compiler, &member->value, &property->schema))
            return false;
        property->next = *first;
        *first = property;
    }
    return true;
}

bool keyword_value_keys(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_LIST, "an array of keys"))
        return false;
    for (size_t i = 0; i < value->len; i++)
        if (!keyword_value_expect(compiler, &value->items[i], VALUE_STRING, "strings as keys"))
            return false;
    *(Value *)field = *value;
    return true;
}

typedef enum { DEPENDS_ON_KEYS, DEPENDS_ON_SCHEMA, DEPENDS_ON_EITHER } Dependence;

static bool read_dependents(Compiler *compiler, const Value *value, Dependence dependence,
                            const Dependent **first) {
    if (!keyword_value_expect(compiler, value, VALUE_OBJECT, "an object"))
        return false;
    for (size_t i = value->len; i-- > 0;) {
        const Value *rule = &value->members[i].value;
        Dependent *dependent = ARENA_NEW(compiler->arena, Dependent);
        *dependent =
            (Dependent){.next = *first, .keyword = compiler->keyword, .key = value->members[i].key};
        *first = dependent;
        bool lists_keys = dependence == DEPENDS_ON_EITHER ? rule->kind == VALUE_LIST
                                                          : dependence == DEPENDS_ON_KEYS;
        if (lists_keys ? !keyword_value_keys(compiler, rule, &dependent->required)
                       : !keyword_value_schema(compiler, rule, &dependent->schema))
            return false;
    }
    return true;
}

bool keyword_value_dependent_keys(Compiler *compiler, const Value *value, void *field) {
    return read_dependents(compiler, value, DEPENDS_ON_KEYS, field);
}

bool keyword_value_dependent_schemas(Compiler *compiler, const Value *value, void *field) {
    return read_dependents(compiler, value, DEPENDS_ON_SCHEMA, field);
}

bool keyword_value_dependencies(Compiler *compiler, const Value *value, void *field) {
    return read_dependents(compiler, value, DEPENDS_ON_EITHER, field);
}

static bool add_type(Compiler *compiler, const Value *value, TypeSet *types) {
    if (value->kind == VALUE_NIL)
        return compiler_fail(compiler, value, "the type \"null\" needs its quotes");
    if (!keyword_value_expect(compiler, value, VALUE_STRING, "a name or an array of names"))
        return false;
    Suggestion name = {.typed = value_text(*value)};
    TypeSet named = type_set_named(&name);
    *types |= named;
    return named || compiler_fail(compiler, value, "unknown type \"%.*s\"%s", SLICE_ARG(name.typed),
                                  suggestion_words(&name, compiler->arena));
}

bool keyword_value_types(Compiler *compiler, const Value *value, void *field) {
    TypeSet *types = field;
    *types = 0;
    if (value->kind != VALUE_LIST)
        return add_type(compiler, value, types);
    for (size_t i = 0; i < value->len; i++)
        if (!add_type(compiler, &value->items[i], types))
            return false;
    return value->len || compiler_fail(compiler, value, "\"type\" cannot be empty");
}

bool keyword_value_choices(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_LIST, "an array"))
        return false;
    ValueSet set = value_set_of(*value, compiler->arena);
    *(const ValueSet **)field = arena_duplicate(compiler->arena, &set, sizeof set);
    return true;
}

bool keyword_value_constant(Compiler *compiler, const Value *value, void *field) {
    Value only = value_list(value, 1);
    return keyword_value_choices(compiler, &only, field);
}

bool keyword_value_bound(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_NUMBER, "a number"))
        return false;
    Bound *bound = field;
    bound->text = value_text(*value);
    bound->is_integer = number_to_int64(bound->text, &bound->integer);
    return true;
}

bool keyword_value_divisor(Compiler *compiler, const Value *value, void *field) {
    return keyword_value_bound(compiler, value, field) &&
           (number_compare(value_text(*value), SLICE("0")) > 0 ||
            compiler_fail(compiler, value, "\"%s\" must be above 0", compiler->keyword));
}

bool keyword_value_count(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_NUMBER, "a whole number"))
        return false;
    Slice text = value_text(*value);
    if (!number_is_integer(text) || number_compare(text, SLICE("0")) < 0)
        return compiler_fail(compiler, value, "\"%s\" takes a whole number from 0, not %.*s",
                             compiler->keyword, SLICE_ARG(text));
    int64_t count = 0;
    *(size_t *)field = number_to_int64(text, &count) ? (size_t)count : SIZE_MAX;
    return true;
}

bool keyword_value_flag(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_BOOLEAN, "true or false"))
        return false;
    *(bool *)field = value->boolean;
    return true;
}

bool keyword_value_format(Compiler *compiler, const Value *value, void *field) {
    if (!keyword_value_expect(compiler, value, VALUE_STRING, "a string"))
        return false;
    const Slice name = value_text(*value);
    const Format *format = *(const Format **)field = format_find(name);
    // An API's description is often another team's, and must load as it is.
    if (format || compiler->schema->resource->dialect & DIALECTS_OPENAPI)
        return true;
    const Format *meant = format_find_alike(name, compiler->arena);
    return !meant ||
           compiler_fail(compiler, value,
                         "\"%.*s\" is no format, and would check nothing; did you mean \"%s\"?",
                         SLICE_ARG(name), meant->name);
}

// Readers of the keywords whose meaning, before 2020-12, depends on another beside them.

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
    // Swagger's name for a body of any kind.
    if (slice_is(value_text_or_empty(*value), "file"))
        return true;
    if (!keyword_value_types(compiler, value, field))
        return false;
    if (is_set(compiler, SLICE("nullable")) || is_set(compiler, SLICE("x-nullable")))
        *(TypeSet *)field |= type_set_of(value_of_kind(VALUE_NIL));
    return true;
}

bool keyword_old_nullable(Compiler *compiler, const Value *value, void *field) {
    bool is_nullable = false;
    bool is_read = keyword_value_flag(compiler, value, &is_nullable);
    *(bool *)field |= is_nullable;
    return is_read;
}
