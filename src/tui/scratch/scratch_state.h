// What the scratch request's keys, its work and its drawing share.
#pragma once

#include "tui/prompt/completion.h"
#include "tui/scratch/history.h"
#include "tui/scratch/new_task.h"
#include "tui/scratch/scratch.h"

// What the next key is for. The first three are the parts of the draft.
typedef enum { AT_LINE, AT_HEADERS, AT_BODY, AT_RESPONSE, AT_FILE_NAME } ScratchPlace;

// What reads files, loads plans or blocks, and so waits until the record is unlocked.
typedef enum {
    WORK_NONE,
    WORK_COPY, // the selected step, from its plan
    WORK_CURL,
    WORK_SEND,
    WORK_EDIT,
    WORK_PREVIEW,
    WORK_WRITE,
} ScratchWork;

// The selected step, as far as the record knows it.
typedef struct {
    Slice task;    // its name as written
    uint32_t step; // among the task's own
    // Where it is written, if that is in a flow or an undo. Else the line is 0.
    Slice location;
    uint32_t line;
    State state;
    Transcript *transcript; // retained, or NULL
} CopiedStep;

typedef struct Scratch {
    bool is_open, is_busy;
    ScratchPlace place;
    ScratchWork work;

    LineEditor parts[DRAFT_PART_COUNT];
    bool is_verbatim;
    DraftOrigin origin;
    CopiedStep copied;
    bool is_blank; // it takes that step's results and cookies, but not its request
    Draft unsent;  // what was typed before going back in the history
    DraftOrigin unsent_origin;
    Arena arena; // of all these, also for the history
    Buffer pasted, candidates, message;
    Role message_role;

    History history;
    SentRequest *shown; // or NULL
    Explorer viewer;    // of its record, with only the exchange and the comparison

    Buffer lacking;        // the graph_identity of a task that must run first, once that is offered
    uint32_t awaited_from; // the record's graph_count when that was started, or 0

    LineEditor file_name;
    Buffer preview;
    Buffer written; // the name of a task to select, once the plans have it
} Scratch;

// It borrows from the editors.
Draft scratch_draft(const Scratch *scratch);
void scratch_set_draft(Scratch *scratch, const Draft *draft);
// Puts its response under the request. NULL shows none.
void scratch_show(Explorer *explorer, SentRequest *sent);
// Above the response, until the next key. It is scrubbed when it is drawn.
__attribute__((format(printf, 3, 4))) void scratch_say(Scratch *scratch, Role role,
                                                       const char *format, ...);
