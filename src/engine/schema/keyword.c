#include "schema/keyword.h"

#include "schema/discriminator.h"
#include "schema/keyword_value.h"

bool keyword_check_dialect(Compiler *compiler, const Value *uri) {
    if (!keyword_value_expect(compiler, uri, VALUE_STRING, "a string"))
        return false;
    if (dialect_named(value_text(*uri), DIALECT_UNSUPPORTED))
        return true;
    Buffer names = {0};
    dialect_write_names(&names);
    return compiler_fail(compiler, uri, "the dialect \"%.*s\" is not supported; these are: %s",
                         SLICE_ARG(value_text(*uri)), buffer_finish(&names, compiler->arena).data);
}

static bool read_dialect(Compiler *compiler, const Value *value, void *field) {
    (void)field;
    return keyword_check_dialect(compiler, value);
}

// OpenAPI 3.0 has no meaning of its own for draft-07's keywords, so one that is written is checked.
enum {
    SINCE_07 = DIALECTS_ALL & ~DIALECT_DRAFT_04,
    FLAGGED_BOUNDS = DIALECT_DRAFT_04 | DIALECTS_OPENAPI,
    PLAIN_BOUNDS = DIALECTS_ALL & ~FLAGGED_BOUNDS,
};

#define FIELD(name) offsetof(Schema, name)

// 2020-12 replaced `definitions` and `dependencies`, but its meta-schema still reserves them.
static const Keyword keywords[] = {
    {"$schema", DIALECTS_ALL, 0, HOLDS_NOTHING, read_dialect, 0},
    {"$id", DIALECTS_NEW | DIALECT_DRAFT_07, 0, HOLDS_NOTHING, keyword_value_id, 0},
    {"id", DIALECT_DRAFT_04, 0, HOLDS_NOTHING, keyword_value_id, 0},
    {"$anchor", DIALECTS_NEW, 0, HOLDS_NOTHING, keyword_value_anchor, 0},
    {"$dynamicAnchor", DIALECTS_NEW, 0, HOLDS_NOTHING, keyword_value_anchor, 0},
    {"$defs", DIALECTS_NEW, 0, HOLDS_MAP, keyword_value_definitions, 0},
    {"definitions", DIALECTS_ALL, 0, HOLDS_MAP, keyword_value_definitions, 0},

    {"$ref", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_reference,
     FIELD(combination.reference)},
    {"$dynamicRef", DIALECTS_NEW, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_dynamic_reference,
     FIELD(combination.dynamic)},
    {"allOf", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.all)},
    {"anyOf", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.any)},
    {"oneOf", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_LIST, keyword_value_schemas,
     FIELD(combination.one)},
    {"not", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(combination.negated)},
    {"if", SINCE_07, TYPE_SET_ALL, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(combination.condition)},
    {"then", SINCE_07, 0, HOLDS_SCHEMA, keyword_value_schema, FIELD(combination.then)},
    {"else", SINCE_07, 0, HOLDS_SCHEMA, keyword_value_schema, FIELD(combination.otherwise)},

    {"type", DIALECTS_ALL & ~DIALECT_OPENAPI_3_0, 0, HOLDS_NOTHING, keyword_value_types,
     FIELD(types)},
    {"type", DIALECT_OPENAPI_3_0, 0, HOLDS_NOTHING, keyword_old_types, FIELD(types)},
    {"nullable", DIALECT_OPENAPI_3_0, 0, HOLDS_NOTHING, keyword_old_nullable, FIELD(is_nullable)},
    {"x-nullable", DIALECT_OPENAPI_3_0, 0, HOLDS_NOTHING, keyword_old_nullable, FIELD(is_nullable)},
    {"discriminator", DIALECTS_OPENAPI, TYPE_SET_ALL, HOLDS_NOTHING, discriminator_read,
     FIELD(combination.discriminator)},
    {"writeOnly", DIALECTS_OPENAPI, 0, HOLDS_NOTHING, keyword_value_flag, FIELD(write_only)},
    {"const", SINCE_07, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_constant, FIELD(constant)},
    {"enum", DIALECTS_ALL, TYPE_SET_ALL, HOLDS_NOTHING, keyword_value_choices, FIELD(choices)},
    {"format", DIALECTS_ALL, TYPE_SET_NUMBER | TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_format,
     FIELD(format)},

    {"minimum", PLAIN_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.minimum)},
    {"maximum", PLAIN_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.maximum)},
    {"exclusiveMinimum", PLAIN_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.exclusive_minimum)},
    {"exclusiveMaximum", PLAIN_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_bound,
     FIELD(number.exclusive_maximum)},
    {"minimum", FLAGGED_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_old_minimum, FIELD(number)},
    {"maximum", FLAGGED_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_old_maximum, FIELD(number)},
    {"exclusiveMinimum", FLAGGED_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_old_exclusive,
     FIELD(number.exclusive_minimum)},
    {"exclusiveMaximum", FLAGGED_BOUNDS, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_old_exclusive,
     FIELD(number.exclusive_maximum)},
    {"multipleOf", DIALECTS_ALL, TYPE_SET_NUMBER, HOLDS_NOTHING, keyword_value_divisor,
     FIELD(number.multiple_of)},

    {"minLength", DIALECTS_ALL, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_count,
     FIELD(string.length.min)},
    {"maxLength", DIALECTS_ALL, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_count,
     FIELD(string.length.max)},
    {"pattern", DIALECTS_ALL, TYPE_SET_STRING, HOLDS_NOTHING, keyword_value_pattern,
     FIELD(string.pattern)},

    {"minItems", DIALECTS_ALL, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.size.min)},
    {"maxItems", DIALECTS_ALL, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_count,
     FIELD(list.size.max)},
    {"uniqueItems", DIALECTS_ALL, TYPE_SET_LIST, HOLDS_NOTHING, keyword_value_flag,
     FIELD(list.unique)},
    {"prefixItems", DIALECTS_NEW, TYPE_SET_LIST, HOLDS_LIST, keyword_value_schemas,
     FIELD(list.prefix)},
    {"items", DIALECTS_NEW, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema, FIELD(list.items)},
    {"items", DIALECTS_OLD, TYPE_SET_LIST, HOLDS_SCHEMA_OR_LIST, keyword_old_items, FIELD(list)},
    {"additionalItems", DIALECTS_OLD, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_old_additional_items,
     FIELD(list)},
    {"contains", SINCE_07, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema, FIELD(list.contains)},
    {"minContains", DIALECTS_NEW, 0, HOLDS_NOTHING, keyword_value_count, FIELD(list.matches.min)},
    {"maxContains", DIALECTS_NEW, 0, HOLDS_NOTHING, keyword_value_count, FIELD(list.matches.max)},
    {"unevaluatedItems", DIALECTS_NEW, TYPE_SET_LIST, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(list.unevaluated)},

    {"minProperties", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_count,
     FIELD(object.size.min)},
    {"maxProperties", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_count,
     FIELD(object.size.max)},
    {"required", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_NOTHING, keyword_value_keys,
     FIELD(object.required)},
    {"properties", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_MAP, keyword_value_properties,
     FIELD(object.properties)},
    {"patternProperties", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_MAP,
     keyword_value_pattern_properties, FIELD(object.patterns)},
    {"additionalProperties", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.additional)},
    {"propertyNames", SINCE_07, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.names)},
    {"dependentRequired", DIALECTS_NEW, TYPE_SET_OBJECT, HOLDS_NOTHING,
     keyword_value_dependent_keys, FIELD(object.dependents)},
    {"dependentSchemas", DIALECTS_NEW, TYPE_SET_OBJECT, HOLDS_MAP, keyword_value_dependent_schemas,
     FIELD(object.dependents)},
    {"dependencies", DIALECTS_ALL, TYPE_SET_OBJECT, HOLDS_MAP, keyword_value_dependencies,
     FIELD(object.dependents)},
    {"unevaluatedProperties", DIALECTS_NEW, TYPE_SET_OBJECT, HOLDS_SCHEMA, keyword_value_schema,
     FIELD(object.unevaluated)},
};

const Keyword *keyword_find(Slice name, Dialect dialect) {
    for (size_t i = 0; name.len && i < COUNT_OF(keywords); i++)
        if (keywords[i].name[0] == name.data[0] && (keywords[i].dialects & dialect) &&
            slice_is(name, keywords[i].name))
            return &keywords[i];
    return NULL;
}

Suggestion keyword_nearest(Slice name, Dialect dialect) {
    Suggestion near = {.typed = name};
    for (const Keyword *it = keywords; it < keywords + COUNT_OF(keywords); it++)
        if (it->dialects & dialect && strlen(it->name) > 3)
            suggestion_offer(&near, slice_of(it->name));
    return near;
}
