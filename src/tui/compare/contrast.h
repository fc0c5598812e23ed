// How two exchanges differ, as rows of scrubbed text.
#pragma once

#include "base/vector.h"
#include "tui/role.h"
#include "tui/scene.h"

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

enum { CONTRAST_MOST_PER_PART = 1000 };

// Start with the scrubber and the room set.
typedef struct {
    Scrubber *scrubber; // NULL shows secrets
    int room;           // in columns, for two values side by side
    VECTOR(Change) rows;
    Arena arena;
} Contrast;

void contrast_free(Contrast *contrast);

// Each copies its text.
void contrast_add(Contrast *contrast, Change change);
__attribute__((format(printf, 3, 4))) void contrast_say(Contrast *contrast, ChangeKind kind,
                                                        const char *format, ...);
// For two texts that stand for different things. One that is not there has no `data`.
void contrast_add_pair(Contrast *contrast, Slice label, Slice before, Slice after);
