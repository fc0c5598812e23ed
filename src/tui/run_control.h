// All that the explorer can ask of a run. None of it may be called with the record locked.
#pragma once

#include "loop/wakeup.h"
#include "plan/edit.h"
#include "plan/problem.h"
#include "plan/select/selection.h"
#include "run/engine.h"

typedef struct {
    Slice name; // empty for no file
    Words files;
} EnvChoice;

typedef struct {
    const EnvChoice *items;
    size_t count;
} EnvChoices;

// One plan as it would be after an edit.
typedef struct {
    Slice location, bytes; // the file need not exist
    Slice task;            // that the edit adds, if any
    Fields variables;      // that its secretRefs read, and the environment may lack
} PlanText;

// The first member of whatever provides it.
typedef struct RunControl {
    void (*interrupt)(struct RunControl *control);
    // `task` is as in a RunCommand. A rerun loads the plans first, and returns false with
    // nothing changed if they have errors. The caller frees the problems, which start zeroed.
    bool (*send)(struct RunControl *control, CommandKind kind, Slice task, Problems *problems);
    // Writes a snapshot's file. The error gives the cause without the path. NULL for a log.
    bool (*save_snapshot)(Slice location, Slice text, Arena *arena, Error *error);
    // These three are NULL for a log, like `send`.

    // The plans with this text, if it has bytes, narrowed to its task. Without a task it reads no
    // secret. NULL after an error.
    Plan *(*load_text)(struct RunControl *control, const PlanText *text, Problems *problems);
    // False, with the file untouched, if the slice_hash of that is no longer `digest`, or the plans
    // would not load. Later loads have the file, and its variables. Without `writes` it only tries.
    bool (*save_text)(struct RunControl *control, const PlanText *text, uint64_t digest,
                      bool writes, Arena *arena, Error *error);
    // As engine_start_beside.
    Engine *(*start_beside)(struct RunControl *control, Plan *plan, uint32_t task,
                            LackingTask *lacking, Arena *arena, Error *error);
    Slice first_plan; // where a task goes while there is no plan
    // Whether a file was saved; `saved` rings when one may have been. NULL for a log.
    bool (*take_save)(struct RunControl *control);
    Wakeup saved;
    bool watches, browses; // --watch, and `vero explore`
    Slice env_name;        // of the choice that is in force
    EnvChoices (*list_envs)(struct RunControl *control, Arena *arena);
    // Cleans up and forgets all results. It loads the plans first, as a rerun does.
    bool (*switch_env)(struct RunControl *control, Words files, Problems *problems);
} RunControl;
