// Readers of a keyword's value. Each checks it, and fills in a field of the type named beside it.
#pragma once

#include "schema/compiler.h"

typedef bool KeywordReader(Compiler *compiler, const Value *value, void *field);

KeywordReader keyword_value_id, keyword_value_anchor, keyword_value_definitions; // no field
KeywordReader keyword_value_reference, keyword_value_schema;                     // const Schema *
KeywordReader keyword_value_dynamic_reference;                                   // DynamicReference
KeywordReader keyword_value_schemas;                                             // SchemaList
KeywordReader keyword_value_properties;                                          // Properties
KeywordReader keyword_value_pattern_properties; // const PatternProperty *
KeywordReader keyword_value_dependent_keys, keyword_value_dependent_schemas,
    keyword_value_dependencies;                              // const Dependent *
KeywordReader keyword_value_types;                           // TypeSet
KeywordReader keyword_value_constant, keyword_value_choices; // const ValueSet *
KeywordReader keyword_value_bound, keyword_value_divisor;    // Bound
KeywordReader keyword_value_count;                           // size_t
KeywordReader keyword_value_flag;                            // bool
KeywordReader keyword_value_pattern;                         // SchemaPattern
KeywordReader keyword_value_format;                          // const Format *
KeywordReader keyword_value_keys;                            // Value

// Fails unless the value is of the kind, which `words` describe.
bool keyword_value_expect(Compiler *compiler, const Value *value, ValueKind kind,
                          const char *words);

KeywordReader keyword_old_items, keyword_old_additional_items; // ListRules
KeywordReader keyword_old_minimum, keyword_old_maximum;        // NumberRules
KeywordReader keyword_old_exclusive;                           // Bound
KeywordReader keyword_old_types;                               // TypeSet, with `nullable`
KeywordReader keyword_old_nullable;                            // bool
