// Why a part of an expression has no value. The reason travels in an absent Value, so that results
// stay in registers; a plain absent value is ABSENT_MISSING.
#pragma once

#include "expr/node.h"
#include "expr/trace.h"

// Of two, the later one prevails.
typedef enum {
    ABSENT_MISSING, // a key or index that its parent lacks, which equals a nil that is written out
    ABSENT_UNKNOWN, // came of something absent or nil
    ABSENT_NOT_APPLICABLE,
    ABSENT_CLASH,   // came of types that cannot be compared
    ABSENT_MISTAKE, // came of a likely typo, or of a search for nothing; no default() covers it
    ABSENT_ERROR,
} Absence;

static inline bool is_absent(Value value) {
    return value.kind == VALUE_ABSENT;
}

static inline Absence absence_kind(Value absence) {
    return (Absence)absence.len;
}

static inline bool absence_is(Value value, Absence absence) {
    return is_absent(value) && absence_kind(value) == absence;
}

// Absent, nil or n/a: nothing can be computed from it.
static inline bool absence_follows_from(Value value) {
    return is_absent(value) || value.kind == VALUE_NIL || value.kind == VALUE_NOT_APPLICABLE;
}

// The cause is words that quote no value. It is NULL without a trace.
static inline Value absence_with_cause(Absence absence, const char *cause) {
    return (Value){.kind = VALUE_ABSENT, .len = absence, .text = cause};
}

static inline const char *absence_cause(Value absence) {
    return absence.text;
}

// Either may be present.
static inline Value absence_worse(Value a, Value b) {
    return is_absent(b) && (!is_absent(a) || absence_kind(b) > absence_kind(a)) ? b : a;
}

// An absence whose cause is also a line of the trace, if there is one.
__attribute__((format(printf, 4, 5))) Value
absence_report(Trace *trace, const Place *place, Absence absence, const char *format, ...);

// What comes of computing with the value of `node`: an absence, or else that value.
Value absence_from(Trace *trace, const Node *node, Value value);

// The value of `node` as true, false or an absence.
Value absence_unless_boolean(Trace *trace, const Node *node, Value value);

// For a cause: "a string", "an object", "nil".
const char *absence_kind_words(Value value);
