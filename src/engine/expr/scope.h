// The names that an expression may start from, and where their values come from.
#pragma once

#include "value/value.h"

// Those below NAME_RESPONSE are the fields that the kinds of step declare, such as `status`. Each
// is a name of its own and a key of `response`.
typedef enum {
    NAME_RESPONSE = 52,
    NAME_RESPONSES,
    NAME_ENV,
    NAME_RUN,
    NAME_TASKS,
    NAME_RESULTS,
    NAME_ROW,
    NAME_REPEAT,
    NAME_PREVIOUS,
    NAME_PARAMS,
    NAME_FLOW,
    NAME_COUNT,
} Name;

typedef uint64_t NameSet;

#define NAME_BIT(name) ((NameSet)1 << (name))
#define NAMES_OF_RESPONSE (NAME_BIT(NAME_RESPONSE) - 1)

// What the engine knows of a field. Kinds that share a name give it the same traits.
typedef enum {
    FIELD_IS_CODE = 1 << 0,     // the outcome's
    FIELD_IS_CONTENT = 1 << 1,  // made of the bodies received, so one that was cut refuses it
    FIELD_IS_JSON = 1 << 2,     // the body's tree, where it is JSON
    FIELD_IS_HEADERS = 1 << 3,  // the fields of the first part received
    FIELD_IS_TARGET = 1 << 4,   // the transcript's
    FIELD_IS_SENT = 1 << 5,     // made of the title and the first part sent
    FIELD_IS_DURATION = 1 << 6, // the engine gives its value
    FIELD_IS_SMALL = 1 << 7,    // made only of the code, the protocol, sizes and flags
    FIELD_ACCEPTS_CUT = 1 << 8, // a step that asserts it may read a body that was cut
    FIELD_MAY_BE_BOOLEAN = 1 << 9,
    FIELD_ALWAYS_KNOWN = 1 << 10, // also where no outcome came
    FIELD_LAST_TRAIT = FIELD_ALWAYS_KNOWN,
} FieldTrait;

// This runs before main, and calls name_declare. The table of kinds defines it.
void kinds_declare_names(void);
Name name_declare(const char *text, unsigned traits);

// NULL for a field that no kind has declared.
const char *name_text(Name name);
// NAME_COUNT if there is no such name.
Name name_find(Slice text);

extern NameSet names_by_trait[];

static inline NameSet names_with(FieldTrait trait) {
    return names_by_trait[__builtin_ctz(trait)];
}

// NAME_COUNT for an empty set.
static inline Name names_first(NameSet names) {
    return (Name)__builtin_ctzll(names | NAME_BIT(NAME_COUNT));
}

static inline bool name_has(Name name, FieldTrait trait) {
    return names_with(trait) & NAME_BIT(name);
}

// The first member of whatever provides the names.
typedef struct Scope {
    // Absent where the name has no value here, and then its `text` may be a C string that says why.
    // The result may live in the arena, which the caller may rewind, so a scope must not cache what
    // it builds there.
    Value (*lookup)(const struct Scope *scope, Name name, Arena *arena);
    // Every value of one header of the response, as a list.
    Value (*header_values)(const struct Scope *scope, Slice header, Arena *arena);
    // Whether the text is a secret though it has no mark. May be NULL.
    bool (*is_secret)(const struct Scope *scope, Slice text);
} Scope;
