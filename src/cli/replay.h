// What `report` and `open` share: a recorded run, read from the logs that the operands name.
#pragma once

#include "cli/appearance.h"
#include "cli/outputs.h"

typedef struct {
    Appearance appearance;
    Record *record;
    TextReport text;
    Outputs *outputs;
    Slice missing; // names the shards that have no log, if any
    Arena arena;
} Replay;

// Returns EXIT_PASSED once the logs are read, and else the exit status, with the cause on standard
// error. The record is fit for the explorer where the appearance calls for that.
int replay_read(Replay *replay, const Options *options);
// Writes the text output and the reports, and returns the exit status of the recorded run.
int replay_write(Replay *replay);
void replay_free(Replay *replay);
