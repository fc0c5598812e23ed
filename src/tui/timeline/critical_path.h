// The chain of tasks that set the length of the run: from the one that ended last, back through
// whichever task each had been waiting for, be it a need, a hold or a job slot.
#pragma once

#include "tui/timeline/track.h"

// A zeroed one is ready.
typedef struct {
    bool *is_on;            // for each task
    VECTOR(uint32_t) tasks; // the last first
    // How long its tasks ran while the next one waited for their hold or their slot, and the hold
    // behind the longest such turn.
    Nanos hold_turns, slot_turns;
    uint32_t hold;
    bool has_other_holds;
    uint64_t version; // of the record
} CriticalPath;

// While tasks run, it ends in the one that has run longest.
void critical_path_follow(CriticalPath *path, const Record *record);
void critical_path_free(CriticalPath *path);

#define CRITICAL_PATH_MARK cell_symbol("◆", "*")

// Why the run took as long as it did. `tracks` has one for each task.
void critical_path_print(Printer *printer, const Scene *scene, const CriticalPath *path,
                         Track *tracks);
// "waited 12.0ms for tasks, 300ms for a hold; ran 1.2s, 3 exchanges"
void critical_path_print_task(Printer *printer, const Scene *scene, const TaskRun *run);
