// What the prompt's keys, its panel and the adding of an assertion share.
#pragma once

#include "tui/line_editor.h"
#include "tui/prompt/inquiry.h"
#include "tui/run_control.h"

typedef enum {
    ADDING_NOTHING,
    ADDING_ASKS,  // for the proposal
    ADDING_TRIES, // it on the file, once the record is unlocked
    ADDING_SHOWS, // the line, and waits for Enter
    ADDING_WRITES,
} AddingStage;

typedef struct {
    AddingStage stage;
    Slice source;     // of the expression
    Slice file, task; // as shown
    bool holds, is_row;
    AssertionOrder order;
    AssertionEdit edit;
    Arena arena;
    size_t transcript; // that is open
} Adding;

// A zeroed one is closed.
typedef struct {
    Inquiry *inquiry; // started at its first use
    LineEditor editor;
    bool is_shown;  // its panel is, whether or not the keys go to the prompt
    bool completes; // Tab waits for the finding
    int top;        // the panel's first row
    VECTOR(Slice) history;
    size_t recalled; // a place in the history, or its count
    Buffer draft;    // what was typed before going back in it
    Adding adding;
    Arena arena;
} Prompt;
