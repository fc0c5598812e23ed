// A step's `snapshot` as loaded, and the files under snapshots/ that the tasks compare with.
#pragma once

#include "plan/format/format.h"
#include "plan/load/site.h"
#include "value/path_pattern.h"

typedef struct SnapshotRule {
    const PathPattern *ignored;
    size_t ignored_count;
    uint32_t line;
} SnapshotRule;

typedef struct SnapshotFile {
    Slice location; // as seen from the working directory; empty for a step with no snapshot
    Slice bytes;
    const char *fault; // why it could not be read; or NULL
    bool is_missing;
} SnapshotFile;

extern const Section format_snapshot;

// The site holds true, or a map. The step has its kind and its mode.
void snapshots_read_rule(const Site *site, Step *step);
// Gives each task the names of its files, and warns of the others. It needs all the tasks, so that
// a selection changes neither.
void snapshots_name_files(Load *load);
// Reads those of the tasks that are selected.
void snapshots_read_files(Load *load);
