#include "schema/keyword.h"

#include "schema/keyword_value.h"

static const struct {
    const char *name;
    const char *uri; // without its scheme and its empty fragment, which both vary in the wild
    Dialect dialect;
} dialects[] = {
    {"2020-12", "json-schema.org/draft/2020-12/schema", DIALECT_2020_12},
    {"OpenAPI 3.1", "spec.openapis.org/oas/3.1/dialect/base", DIALECT_2020_12},
};

Dialect keyword_dialect(Slice uri, Dialect inherited) {
    if (!uri.len)
        return inherited;
    size_t scheme = slice_find(uri, SLICE("://"));
    if (scheme != SLICE_NOT_FOUND)
        uri = slice_skip(uri, scheme + strlen("://"));
    if (slice_ends_with(uri, SLICE("#")))
        uri.len--;
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (slice_is(uri, dialects[i].uri))
            return dialects[i].dialect;
    return 0;
}

bool keyword_check_dialect(Compiler *compiler, const Value *uri) {
    compiler->keyword = "$schema";
    if (!keyword_value_expect(compiler, uri, VALUE_STRING, "a string"))
        return false;
    if (keyword_dialect(value_text(*uri), 0))
        return true;
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        buffer_format(&names, "%s%s", i ? ", " : "", dialects[i].name);
    return compiler_fail(compiler, uri, "the dialect \"%.*s\" is not supported; these are: %s",
                         SLICE_ARG(value_text(*uri)), buffer_finish(&names, compiler->arena).data);
}

static bool read_dialect(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    return keyword_check_dialect(compiler, value);
}

#define EVERY_DIALECT (~0U)
#define FIELD(name) offsetof(Schema, name)

// 2020-12 replaced `definitions` and `dependencies`, but its meta-schema still reserves them.
static const Keyword keywords[] = {
    {"$schema", EVERY_DIALECT, 0, HOLDS_NOTHING, read_dialect, 0},
    {"$id", DIALECT_2020_12, 0, HOLDS_NOTHING, keyword_value_id, 0},
    {"$anchor", DIALECT_2020_12, 0, HOLDS_NOTHING, keyword_value_anchor, 0},
    {"$dynamicAnchor", DIALECT_2020_12, 0, HOLDS_NOTHING, keyword_value_anchor, 0},
    {"$defs", DIALECT_2020_12, 0, HOLDS_MAP, keyword_value_definitions, 0},
    {"definitions", EVERY_DIALECT, 0, HOLDS_MAP, keyword_value_definitions, 0},

    {"$ref", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_reference,
     FIELD(combination.reference)},
    {"$dynamicRef", DIALECT_2020_12, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_dynamic_reference,
     FIELD(combination.dynamic)},
    {"allOf", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.all)},
    {"anyOf", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.any)},
    {"oneOf", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.one)},
    {"not", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(combination.negated)},
    {"if", DIALECT_2020_12, TYPE_SET_ALL, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(combination.condition)},
    {"then", DIALECT_2020_12, 0, HOLDS_SCHEMA, keyword_value_schema, FIELD(combination.then)},
    {"else", DIALECT_2020_12, 0, HOLDS_SCHEMA, keyword_value_schema, FIELD(combination.otherwise)},

    {"type", EVERY_DIALECT, 0, HOLDS_NOTHING, keyword_value_types, FIELD(types)},
    {"const", DIALECT_2020_12, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_constant,
     FIELD(constant)},
    {"enum", EVERY_DIALECT, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_choices, FIELD(choices)},
    {"format", EVERY_DIALECT, TYPE_SET_NUMBER | TYPE_SET_STRING, HOLDS_NOTHING,
     keyword_value_format, FIELD(format)},

    {"minimum", EVERY_DIALECT, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.minimum)},
    {"maximum", EVERY_DIALECT, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.maximum)},
    {"exclusiveMinimum", DIALECT_2020_12, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.exclusive_minimum)},
    {"exclusiveMaximum", DIALECT_2020_12, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.exclusive_maximum)},
    {"multipleOf", EVERY_DIALECT, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_divisor,
     FIELD(number.multiple_of)},

    {"minLength", EVERY_DIALECT, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_count,
     FIELD(string.length.min)},
    {"maxLength", EVERY_DIALECT, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_count,
     FIELD(string.length.max)},
    {"pattern", EVERY_DIALECT, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_pattern,
     FIELD(string.pattern)},

    {"minItems", EVERY_DIALECT, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.size.min)},
    {"maxItems", EVERY_DIALECT, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.size.max)},
    {"uniqueItems", EVERY_DIALECT, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_flag,
     FIELD(list.unique)},
    {"prefixItems", DIALECT_2020_12, TYPE_SET_LIST, HOLDS_LIST, keyword_value_schemas,
     FIELD(list.prefix)},
    {"items", DIALECT_2020_12, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(list.items)},
    {"contains", DIALECT_2020_12, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(list.contains)},
    {"minContains", DIALECT_2020_12, 0, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.matches.min)},
    {"maxContains", DIALECT_2020_12, 0, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.matches.max)},
    {"unevaluatedItems", DIALECT_2020_12, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(list.unevaluated)},

    {"minProperties", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_count,
     FIELD(object.size.min)},
    {"maxProperties", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_count,
     FIELD(object.size.max)},
    {"required", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_keys,
     FIELD(object.required)},
    {"properties", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_MAP, keyword_value_properties,
     FIELD(object.properties)},
    {"patternProperties", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_MAP,
     keyword_value_pattern_properties, FIELD(object.patterns)},
    {"additionalProperties", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.additional)},
    {"propertyNames", DIALECT_2020_12, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.names)},
    {"dependentRequired", DIALECT_2020_12, TYPE_SET_OBJECT, HOLDS_NOTHING,
     keyword_value_dependent_keys, FIELD(object.dependents)},
    {"dependentSchemas", DIALECT_2020_12, TYPE_SET_OBJECT, HOLDS_MAP,
     keyword_value_dependent_schemas, FIELD(object.dependents)},
    {"dependencies", EVERY_DIALECT, TYPE_SET_OBJECT, HOLDS_MAP, keyword_value_dependencies,
     FIELD(object.dependents)},
    {"unevaluatedProperties", DIALECT_2020_12, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.unevaluated)},
};

const Keyword *keyword_find(Slice name, Dialect dialect) {
    for (size_t i = 0; name.len && i < COUNT_OF(keywords); i++)
        if (keywords[i].name[0] == name.data[0] && (keywords[i].dialects & dialect) &&
            slice_is(name, keywords[i].name))
            return &keywords[i];
    return NULL;
}
