// One body in a pane: JSON as a folding tree, XML and HTML indented, text wrapped, binary as hex.
// What a frame or a key costs does not grow with the body.
#pragma once

#include "tui/scene.h"
#include "value/path.h"

typedef struct BodyPane BodyPane;

BodyPane *body_pane_new(const Scene *scene);

typedef struct {
    Value value; // a list or an object
    Slice name;  // the key that it stands under, if any
    Slice title; // for the heading
    Slice path;  // the expression that gives it
} ShownValue;

// A pane that only ever shows a copy of this value. It does not read the scene yet, so any thread
// may make it.
BodyPane *body_pane_new_for_value(const Scene *scene, ShownValue shown);
// Accepts NULL.
void body_pane_free(BodyPane *pane);

// Whether a part's body is to be read as JSON.
bool body_pane_is_json(const Transcript *transcript, const Part *part);
// What a part's body is called in a heading, and in an expression.
Slice body_pane_title(const Part *part);
Slice body_pane_path(const Transcript *transcript, const Part *part, Arena *arena);

// Shows one part of a transcript, which it retains; or with NULL, nothing. It keeps its place if
// both are the same.
void body_pane_show(BodyPane *pane, Transcript *transcript, const Part *part);

// The first row is its heading: its name, type and sizes. The cursor stands out while it has the
// focus, and is only marked otherwise, once it has been used.
void body_pane_draw(BodyPane *pane, Rect area, bool has_focus);
// Whether its last frame only said that a large body is being parsed. A key waits for that.
bool body_pane_is_busy(const BodyPane *pane);
// The rows that would show it whole, its heading included, counted only up to `max`.
int body_pane_height(BodyPane *pane, int width, int max);

enum { BODY_PANE_MIN_WIDTH = 32 };
// The columns that show it whole as it was opened, or INT_MAX for a large one. Folding and moving
// do not change them, so the panes hold still.
int body_pane_width(BodyPane *pane);

// Moves, scrolls or folds, and returns whether the action is one of those.
bool body_pane_act(BodyPane *pane, Action action);
void body_pane_mouse(BodyPane *pane, Input input);
// Unfolds the way to a value of a JSON body and puts the cursor on it.
void body_pane_go_to(BodyPane *pane, const Path *path);
// The way to the cursor, until the pane's next use. False unless it shows JSON.
bool body_pane_cursor(const BodyPane *pane, const Path **path);

// Goes to a match of the scene's search, also inside what is folded. It starts at the cursor, or
// with `from_edge` at the end that the direction leaves, and does not go round.
bool body_pane_search(BodyPane *pane, SearchDirection direction, bool from_edge);
// As ViewType's `copy`. ACTION_PAGER is the body, indented if it is JSON.
bool body_pane_copy(BodyPane *pane, Action what, Buffer *out);
