// Reads the log of a run, or those of its shards, as one run.
#pragma once

#include "log/log_reader.h"

// Fills a new record, whose listeners hear the run again. A task that ran in several shards counts
// once, with its worst state. Where shards are missing the run is unfinished, and `missing` names
// them, as "shards 2/4 and 3/4 are missing"; it is otherwise empty.
LogOutcome log_merge(const char *const *paths, size_t count, Record *record, Slice *missing,
                     Arena *arena, Error *error);
