// What a schema is compiled to: the keywords fill it in, and validation reads it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "schema/format.h"
#include "schema/resource.h"
#include "value/pattern.h"
#include "value/value.h"
#include "value/value_set.h"

// The types of JSON Schema, as a mask with one bit for each kind of value.
typedef uint16_t TypeSet;

enum {
    TYPE_SET_NUMBER = 1 << VALUE_NUMBER,
    TYPE_SET_STRING = 1 << VALUE_STRING,
    TYPE_SET_LIST = 1 << VALUE_LIST,
    TYPE_SET_OBJECT = 1 << VALUE_OBJECT,
    TYPE_SET_INTEGER = 1 << VALUE_LAZY, // a free bit: a lazy value is forced before it is checked
    TYPE_SET_ALL = (TYPE_SET_INTEGER << 1) - 1,
};

static inline TypeSet type_set_of(Value value) {
    return (TypeSet)(1U << value.kind);
}

// Empty for an unknown name, and the known ones are then offered to the suggestion.
TypeSet type_set_named(Suggestion *name);
bool type_set_admits(TypeSet types, Value value);
// "a string or null"
const char *type_set_words(TypeSet types, Arena *arena);
// "an array"
const char *type_set_words_of(Value value, Arena *arena);

typedef struct {
    const Schema **items;
    size_t count;
} SchemaList;

// A number that instances are measured against. Its text's `data` is NULL where there is none.
typedef struct {
    Slice text;
    int64_t integer;
    bool is_integer;
} Bound;

typedef struct {
    size_t min, max;
} Range;

typedef struct {
    const Pattern *compiled;
    Slice source;
} SchemaPattern;

typedef struct {
    Slice key;
    const Schema *schema;
    bool required, write_only;
} Property;

typedef struct {
    Property *items;
    size_t count;
    ValueSet keys; // in the same order
} Properties;

typedef struct PatternProperty {
    const struct PatternProperty *next;
    SchemaPattern pattern;
    const Schema *schema;
} PatternProperty;

// What an object must also meet where it has `key`: a schema, or else a list of keys.
typedef struct Dependent {
    const struct Dependent *next;
    const char *keyword;
    Slice key;
    const Schema *schema;
    Value required;
} Dependent;

typedef struct {
    const Schema *target;
    Slice anchor; // not empty where the dynamic scope may choose another target
} DynamicReference;

typedef struct {
    Bound minimum, maximum, exclusive_minimum, exclusive_maximum, multiple_of;
} NumberRules;

typedef struct {
    Range length;
    SchemaPattern pattern;
} StringRules;

typedef struct {
    Range size, matches; // of `contains`
    SchemaList prefix;
    const Schema *items, *contains, *unevaluated;
    bool unique;
} ListRules;

typedef struct {
    Range size;
    Properties properties;
    Value required;      // a list of strings
    const Property *tag; // one with few values, which tells alternatives apart
    const PatternProperty *patterns;
    const Dependent *dependents;
    const Schema *additional, *names, *unevaluated;
} ObjectRules;

typedef struct Discriminator Discriminator;

// Keywords that apply other schemas to the same value.
typedef struct {
    const Schema *reference, *negated, *condition, *then, *otherwise;
    DynamicReference dynamic;
    SchemaList all, any, one;
    const Discriminator *discriminator;
} Combination;

struct Schema {
    TypeSet types;
    TypeSet unchecked; // the kinds of value that pass with no further look
    TypeSet ruled;     // the kinds that have rules of their own here
    bool combines;     // whether `combination` holds anything
    bool tracks;       // whether it needs a dynamic scope, or to know what was evaluated
    bool write_only;
    bool is_nullable; // null need not match its `combination`
    bool is_heir;     // it is a branch of a discriminator, and inherits from that one's schema
    bool is_prepared; // and so never changes again
    const Format *format;
    const ValueSet *constant, *choices;
    NumberRules number;
    StringRules string;
    ListRules list;
    ObjectRules object;
    Combination combination;

    const char *refusal;  // of the schema `false`: the keyword that holds it
    const Error *fault;   // in it or in what it leads to, once that is known
    Schema *reached_from; // while it is compiled
    Value source;
    Resource *resource;
    size_t reach; // no fewer than the schemas that it can lead to; 0 until it is queued to compile
};
