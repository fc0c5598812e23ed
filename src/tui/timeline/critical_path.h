// The chain of tasks that set the length of the run: from the one that ended last, back through
// whichever task each had been waiting for, be it a need, a hold or a job slot.
//
// Once a run has ended its path is kept, until reruns have replaced the whole run. So it holds
// copies, and knows tasks by their ids.
#pragma once

#include "record/record.h"
#include "report/printer.h"

struct Scene;
struct Track;

// A zeroed one is ready.
typedef struct {
    VECTOR(uint32_t) ids; // the last first
    bool *is_on;          // by id; also for the join of a row
    uint32_t id_count;
    Nanos since;    // when the run before it ended, or 0
    Nanos from, to; // of the run
    uint32_t ran;   // how many tasks it started
    bool is_kept, has_reruns;
    uint32_t longest; // the task, until the path is kept
    Buffer longest_name;
    Nanos longest_length;
    const char *longest_words; // once it is kept
    // How long its tasks ran while the next one waited for their hold or their slot, and the hold
    // behind the longest such turn.
    Nanos hold_turns, slot_turns;
    Buffer hold;
    bool has_other_holds;
    uint64_t version; // of the record
} CriticalPath;

// Of the scene's path. While tasks run, it ends in the one that has run longest.
void critical_path_follow(struct Scene *scene);
void critical_path_free(CriticalPath *path);

static inline bool critical_path_has(const CriticalPath *path, const TaskRun *run) {
    return run->id < path->id_count && path->is_on[run->id];
}

// Selects the path's next or previous task in time. From a task that is not on it, its first or
// last.
void critical_path_walk(struct Scene *scene, bool forward);

#define CRITICAL_PATH_MARK cell_symbol("◆", "*")

// Why the run took as long as it did. `tracks` has one for each task.
void critical_path_print(Printer *printer, const struct Scene *scene, struct Track *tracks);
// "waited 12.0ms for tasks, 300ms for a hold; ran 1.2s, 3 exchanges"
void critical_path_print_task(Printer *printer, const struct Scene *scene, const TaskRun *run);
