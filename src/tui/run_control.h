// All that the explorer can ask of a run. None of it may be called with the record locked.
#pragma once

#include "loop/wakeup.h"
#include "plan/edit.h"
#include "plan/problem.h"
#include "run/engine_options.h"

typedef struct {
    Slice location; // of the plan, with its digest, as in its GraphFile
    uint64_t digest;
    AssertionTarget wish;
    bool writes; // or else only tries it
} AssertionRequest;

// The first member of whatever provides it.
typedef struct RunControl {
    void (*interrupt)(struct RunControl *control);
    // `task` is a graph_identity, or empty. A rerun loads the plans first, and returns false with
    // nothing changed if they have errors. The caller frees the problems, which start zeroed.
    bool (*send)(struct RunControl *control, CommandKind kind, Slice task, Problems *problems);
    // False, with the file untouched, if that has changed or would no longer load. Like `send`, it
    // is NULL for a log.
    bool (*add_assertion)(struct RunControl *control, const AssertionRequest *request, Arena *arena,
                          AssertionEdit *edit, Error *error);
    // Under --watch, whether a file was saved; `saved` rings when one may have been. Else NULL.
    bool (*take_save)(struct RunControl *control);
    Wakeup saved;
} RunControl;
