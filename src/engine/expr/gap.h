// Why a part of an expression has no value. A gap travels as an absent Value, so that results stay
// in registers; a plain absent value is a GAP_MISSING.
#pragma once

#include "expr/node.h"
#include "expr/trace.h"

// Of two gaps, the later one prevails.
typedef enum {
    GAP_MISSING, // a key or index that its parent lacks, which equals a nil that is written out
    GAP_UNKNOWN, // came of something absent or nil
    GAP_NOT_APPLICABLE,
    GAP_CLASH,   // came of types that cannot be compared
    GAP_MISTAKE, // came of a likely typo, or of a search for nothing; no default() covers it
    GAP_ERROR,
} Gap;

static inline bool gap_exists(Value value) {
    return value.kind == VALUE_ABSENT;
}

static inline Gap gap_kind(Value gap) {
    return (Gap)gap.len;
}

static inline bool gap_is(Value value, Gap gap) {
    return gap_exists(value) && gap_kind(value) == gap;
}

// Absent, nil or n/a: nothing can be computed from it.
static inline bool gap_follows_from(Value value) {
    return gap_exists(value) || value.kind == VALUE_NIL || value.kind == VALUE_NOT_APPLICABLE;
}

// The cause is words that quote no value. It is NULL without a trace.
static inline Value gap_with_cause(Gap gap, const char *cause) {
    return (Value){.kind = VALUE_ABSENT, .len = gap, .text = cause};
}

static inline const char *gap_cause(Value gap) {
    return gap.text;
}

// Either may be no gap.
static inline Value gap_worse(Value a, Value b) {
    return gap_exists(b) && (!gap_exists(a) || gap_kind(b) > gap_kind(a)) ? b : a;
}

// A gap whose cause is also a line of the trace, if there is one.
__attribute__((format(printf, 4, 5))) Value gap_report(Trace *trace, const Place *place, Gap gap,
                                                       const char *format, ...);

// What comes of computing with the value of `node`: a gap, or else that value.
Value gap_from(Trace *trace, const Node *node, Value value);

// The value of `node` as true, false or a gap.
Value gap_unless_boolean(Trace *trace, const Node *node, Value value);

// For a cause: "a string", "an object", "nil".
const char *gap_kind_words(Value value);
