// How two exchanges differ, as rows of scrubbed text.
#pragma once

#include "base/vector.h"
#include "tui/body/body_pane.h"

typedef enum {
    CHANGE_HEADING,
    CHANGE_NOTE,
    CHANGE_SAME,
    CHANGE_ALTERED, // with both sides; or with neither, where the next two rows have them
    CHANGE_REMOVED,
    CHANGE_ADDED,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    Slice label, before, after;
} Change;

enum { COMPARISON_MOST_PER_PART = 1000 };

// Start with the scrubber and the room set.
typedef struct {
    Scrubber *scrubber; // NULL shows secrets
    int room;           // in columns, for two values side by side
    VECTOR(Change) rows;
    Arena arena;
} Comparison;

void comparison_free(Comparison *comparison);

// Each copies its text.
void comparison_add(Comparison *comparison, Change change);
__attribute__((format(printf, 3, 4))) void comparison_say(Comparison *comparison, ChangeKind kind,
                                                          const char *format, ...);
// For two texts that stand for different things. One that is not there has no `data`.
void comparison_add_pair(Comparison *comparison, Slice label, Slice before, Slice after);

// Adds a heading and its rows. A request's body that is the same adds nothing.
void comparison_add_bodies(Comparison *comparison, const Transcript *before, const Part *old,
                           const Transcript *after, const Part *new);
