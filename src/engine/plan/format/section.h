// Reads a map against a section of the format: reports keys that are unknown, misplaced, missing
// or of the wrong shape, and parses the values that are settings.
#pragma once

#include "plan/format/format.h"
#include "plan/load/site.h"

typedef struct Entry {
    Site site;      // of the value
    bool written;   // the author wrote this key, or meant to
    bool valid;     // it is there, and has its shape; the fields below are then set
    Slice text;     // of SHAPE_TEXT
    int64_t number; // a boolean, a count, a duration, a choice's index, or a bit for each choice
} Entry;

typedef struct {
    Entry at[SECTION_MAX_KEYS]; // as the section's keys
    bool has_unknown_key;       // a key was misplaced or misspelt, which may explain one missing
} Entries;

// False, with no entry written, if the node is no map. The entries point to `site`.
bool section_read(const Site *site, const Section *section, Entries *entries);

// The status that an item of SHAPE_CHOICES names, or 0.
uint16_t section_status(const Site *item);

static inline int64_t section_number_or(const Entry *entry, int64_t fallback) {
    return entry->valid ? entry->number : fallback;
}
