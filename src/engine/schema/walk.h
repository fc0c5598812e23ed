// One pass of a schema over a value.
//
// Every check returns whether the walk goes on. A walk that wants only a verdict stops at the first
// violation, so there true means valid; one that lists violations goes on until it gives up.
#pragma once

#include "schema/compiled.h"

typedef struct DynamicScope {
    const struct DynamicScope *outer;
    const Resource *resource;
} DynamicScope;

// An heir that is being held against an object. Its parent's discriminator has no more to choose.
typedef struct HeirScope {
    const struct HeirScope *outer;
    const Schema *heir;
    const Member *object;
} HeirScope;

typedef enum {
    WALK_VERDICT,
    WALK_TRIAL, // a verdict where failing is common, so quick ways to fail come first
    WALK_FIRST_VIOLATION,
    WALK_ALL_VIOLATIONS,
} WalkGoal;

typedef struct {
    WalkGoal goal;
    Violations *violations;
    Excuse *excuse; // or NULL
    Arena *arena;
    Arena scratch;
    const DynamicScope *scope;
    const HeirScope *heirs;
    Slice lacking; // the key that the violation being recorded is about, if the object lacks it

    const Schema *root;
    Value instance;
    unsigned depth;
    int64_t steps_left;
    bool extended;    // the steps now allow for the size of the instance
    Violation *limit; // its keyword is set once the walk has given up, and nothing clears it
} Walk;

// A value being checked.
typedef struct {
    Value value;
    const Path *path;
    bool *evaluated; // for each item or member; NULL unless an `unevaluated` keyword will ask
} Subject;

// With `violations` NULL it wants only the verdict. `limit` says why it gave up, if it did.
SchemaResult walk_run(const Schema *schema, Value instance, Arena *arena, Violations *violations,
                      Excuse *excuse, Violation *limit);

bool walk_check(Walk *walk, const Schema *schema, const Subject *subject);
// Whether the subject matches. It reports nothing, and only a match counts as having evaluated.
bool walk_try(Walk *walk, const Schema *schema, const Subject *subject);
// Why a value does not match, with any path below `path` in front. Empty if the walk gave up.
Slice walk_first_reason(Walk *walk, const Schema *schema, Value value, const Path *path);

// Checks an item or a member.
static inline bool walk_check_part(Walk *walk, const Schema *schema, Value part, const Path *step) {
    return (schema->unchecked & type_set_of(part)) ||
           walk_check(walk, schema, &(Subject){.value = part, .path = step});
}

static inline void walk_mark_evaluated(const Subject *subject, size_t count) {
    if (subject->evaluated)
        memset(subject->evaluated, true, count);
}

// Whether the next violation will be kept, and so is worth any effort to word.
static inline bool walk_wants_words(const Walk *walk) {
    return walk->goal >= WALK_FIRST_VIOLATION && walk->violations->count < SCHEMA_MAX_VIOLATIONS;
}

// Records a violation.
__attribute__((format(printf, 4, 5))) bool
walk_reject(Walk *walk, const Subject *subject, const char *keyword, const char *format, ...);

bool walk_reject_lack(Walk *walk, const Subject *object, const char *keyword, Slice key);

// The keywords that bound a size, and what it counts.
typedef struct {
    const char *min_keyword, *max_keyword, *unit;
} SizeWords;

bool walk_reject_size(Walk *walk, const Subject *subject, size_t size, Range range,
                      const SizeWords *words);

static inline bool walk_check_size(Walk *walk, const Subject *subject, size_t size, Range range,
                                   const SizeWords *words) {
    return (size >= range.min && size <= range.max) ||
           walk_reject_size(walk, subject, size, range, words);
}

// False where it does not match, and where the walk gives up on it.
bool walk_match(Walk *walk, const SchemaPattern *pattern, Slice text, const Path *path);
// Charges the walk for reading all of a value.
void walk_spend_on(Walk *walk, Value value);
// As JSON, cut to a length that suits a message; "" unless the walk wants words.
const char *walk_quote(Walk *walk, Value value);
