// The types of JSON Schema, as a mask with one bit for each kind of value.
#pragma once

#include "base/buffer.h"
#include "base/suggestion.h"
#include "value/value.h"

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
