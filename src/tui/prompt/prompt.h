// The `:` prompt: an expression, evaluated against the open exchange as it is typed.
#pragma once

#include "tui/prompt/eval_thread.h"
#include "tui/run_control.h"
#include "tui/term/line_editor.h"

typedef struct Explorer Explorer;

typedef enum {
    ADDING_NOTHING,
    ADDING_ASKS,  // for the proposal
    ADDING_TRIES, // it on the file, once the record is unlocked
    ADDING_SHOWS, // the line, and waits for Enter
    ADDING_WRITES,
} AssertionStage;

typedef struct {
    AssertionStage stage;
    Slice source;     // of the expression
    Slice file, task; // as shown
    bool holds, is_row;
    bool captures;   // as a result, and asserts nothing
    LineEditor name; // of that result
    Slice location;  // of the plan, with its digest, as in its GraphFile
    uint64_t digest;
    StepEdit change;
    PlanEdit edit;
    Arena arena;
    size_t exchange; // the index of the one that is open
} NewAssertion;

// A zeroed one is closed.
typedef struct {
    EvalThread *evaluator; // started at its first use
    LineEditor editor;
    bool is_shown; // its panel is, whether or not the keys go to the prompt
    // Only on a scratch request's response: the run's scene, which has `tasks`. What such a prompt
    // adds waits at ADDING_WRITES, for its owner.
    const Scene *run_scene;
    bool completes;   // Tab waits for the result
    bool leaves_keys; // to the screen, though its kept result is a tree
    bool is_zoomed;
    Rect tree_area; // when it was last drawn
    int top;        // the panel's first row
    VECTOR(Slice) history;
    size_t recalled; // a place in the history, or its count
    Buffer draft;    // what was typed before going back in it
    NewAssertion adding;
    uint64_t captured_digest; // of the file that `A` wrote last
    Arena arena;
} Prompt;

// `a` and `A`: from the prompt's expression or the cursor to a new assertion or result in the plan
// file. These two need the record locked.
void prompt_start_assertion(Explorer *explorer, bool captures);
// Enter confirms the line once it is shown. Any other key cancels, unless it edits a result's name.
void prompt_confirm_assertion(Explorer *explorer, Key key);
void prompt_stop_adding(Explorer *explorer);

// With the record unlocked: loads a plan that was written, and sends nothing but under --watch.
void prompt_reload(Explorer *explorer);
// With the record unlocked: tries the edit or writes it. Returns whether it did either.
bool prompt_write_assertion(Explorer *explorer);

// These need the record locked.
void prompt_open(Explorer *explorer);
void prompt_type(Explorer *explorer, Key key);
// Returns whether there was a result on screen.
bool prompt_close(Explorer *explorer);
// The tree of the result, if that is on screen and has the keys; or NULL.
BodyPane *prompt_active_tree(const Explorer *explorer);
// Each returns whether the kept result's tree took it.
bool prompt_act(Explorer *explorer, Action action);
bool prompt_mouse(Explorer *explorer, Input input);
// Before each frame and after each key: asks about what is now typed and open.
void prompt_follow(Explorer *explorer);

// With the record unlocked, before each frame: gives a quick answer the time to be in it.
void prompt_settle(Prompt *prompt);
void prompt_free(Prompt *prompt);

// The prompt's result, or the assertion that is about to be added, below whichever screen is open.
// It takes its rows off the bottom of the area.
void prompt_panel_draw(Explorer *explorer, Rect *area);
