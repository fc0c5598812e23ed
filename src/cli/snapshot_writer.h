// Writes snapshots and known deviations: at the end of a round, when its secrets are all known, and
// on the main thread.
#pragma once

#include "base/error.h"
#include "record/record.h"

typedef struct {
    RecordListener listener;
    VECTOR(struct SnapshotUpdate *) updates;
} SnapshotWriter;

// It gathers those of the steps that passed, once it listens to a record.
SnapshotWriter snapshot_writer_make(void);
// Writes and forgets what it has gathered, and says so. False if some file could not be written.
bool snapshot_writer_flush(SnapshotWriter *writer, const Record *record);

// Replaces one file whole, and makes its folders. The error gives the cause without the path.
bool snapshot_writer_save(Slice location, Slice text, Arena *arena, Error *error);
