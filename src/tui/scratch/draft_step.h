// Reads a scratch request into a task of one step, as an importer does another tool's file.
#pragma once

#include "import/core/import_plan.h"
#include "secrets/scrubber.h"
#include "tui/scratch/draft.h"

// The task that a scratch request was opened on, and what it takes over from that.
typedef struct {
    Slice location; // of the plan, which may not exist yet
    Slice task;     // whose results it reads as `results`; may be empty
    Value needs;    // a list of names, or absent
    Slice cookies_from;
    bool has_cookies;
    Value row, results; // of a row or a flow, where no other task can read them; else absent
} DraftOrigin;

// Adds it to the plan, with its credentials still in it. The error is in the plan's arena.
ImportTask *draft_step_read(ImportPlan *plan, const Draft *draft, const DraftOrigin *origin,
                            Scrubber *scrubber, Error *error);
