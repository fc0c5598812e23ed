// All that the explorer can ask of a run. None of it may be called with the record locked.
#pragma once

#include "loop/wakeup.h"
#include "plan/edit.h"
#include "plan/problem.h"
#include "plan/select/selection.h"
#include "run/engine_options.h"

typedef struct {
    Slice name; // empty for no file
    Words files;
} EnvChoice;

typedef struct {
    const EnvChoice *items;
    size_t count;
} EnvChoices;

typedef struct {
    Slice location; // of the plan, with its digest, as in its GraphFile
    uint64_t digest;
    AssertionTarget wish;
    bool writes; // or else only tries it
} AssertionRequest;

// The first member of whatever provides it.
typedef struct RunControl {
    void (*interrupt)(struct RunControl *control);
    // `task` is as in a RunCommand. A rerun loads the plans first, and returns false with
    // nothing changed if they have errors. The caller frees the problems, which start zeroed.
    bool (*send)(struct RunControl *control, CommandKind kind, Slice task, Problems *problems);
    // False, with the file untouched, if that has changed or would no longer load. Like `send`, it
    // is NULL for a log.
    bool (*add_assertion)(struct RunControl *control, const AssertionRequest *request, Arena *arena,
                          AssertionEdit *edit, Error *error);
    // Writes a snapshot's file. The error gives the cause without the path. NULL for a log.
    bool (*save_snapshot)(Slice location, Slice text, Arena *arena, Error *error);
    // Whether a file was saved; `saved` rings when one may have been. NULL for a log.
    bool (*take_save)(struct RunControl *control);
    Wakeup saved;
    bool watches, browses; // --watch, and `vero explore`
    Slice env_name;        // of the choice that is in force
    EnvChoices (*list_envs)(struct RunControl *control, Arena *arena);
    // Cleans up and forgets all results. It loads the plans first, as a rerun does.
    bool (*switch_env)(struct RunControl *control, Words files, Problems *problems);
} RunControl;
