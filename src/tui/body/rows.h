// A body as rows that are walked one at a time and never counted, so its size does not matter.
#pragma once

#include "record/transcript.h"
#include "secrets/scrubber.h"
#include "tui/action.h"

// What the rows depend on beside the body. Its owner may change it between any two calls, and then
// settles the positions that it holds.
typedef struct {
    Scrubber *scrubber; // NULL shows secrets
    int width;          // at least 1
} ViewSettings;

// Changes whenever what is hidden does.
static inline uint64_t secrets_version_of(const ViewSettings *settings) {
    return settings->scrubber ? scrubber_version(settings->scrubber) + 2 : 1;
}

typedef struct TreeNode TreeNode;

// Names one row.
typedef struct {
    TreeNode *node; // in a tree
    size_t offset;
} Position;

typedef struct Rows Rows;

// There is always at least one row.
typedef struct {
    // The first row, or with SEARCH_BACK the last.
    Position (*edge)(Rows *rows, SearchDirection direction);
    // The row that now holds what the position was at.
    Position (*settle)(Rows *rows, Position position);
    // To the next row or the one before. False at an end.
    bool (*step)(Rows *rows, Position *position, SearchDirection direction);
    // To the nearest row on which a match starts. Only SEARCH_HERE counts the position's own.
    bool (*find)(Rows *rows, Position *position, Slice query, SearchDirection direction);
    void (*draw)(Rows *rows, Position position, Pen *pen);
    void (*free)(Rows *rows);
} RowsType;

// The first member of each kind of rows.
struct Rows {
    const RowsType *type;
};

// A cursor in rows, and the window around it.
typedef struct {
    Rows *rows;
    Position cursor;
    int cursor_row; // in the window; viewport_fit brings it within
    int height;
} Viewport;

// Before drawing: keeps some rows around the cursor and the window full. Returns the top row.
Position viewport_fit(Viewport *viewport, int height);
// Moves the cursor, and returns whether the action is one that does.
bool viewport_act(Viewport *viewport, Action action);
// As scroll_mouse.
bool viewport_mouse(Viewport *viewport, Key key, int row);
// The window stays if it shows that row, and is centred on it otherwise.
void viewport_jump(Viewport *viewport, Position position);

// Moves a position down, or up if `distance` is negative, and returns how many rows it came.
int viewport_walk(const Viewport *viewport, Position *position, int distance);

// The first match that starts at `from` or later, and the last that starts before `end`. Each is
// SLICE_NOT_FOUND where there is none.
size_t match_from(Slice text, Slice query, size_t from);
size_t match_before(Slice text, Slice query, size_t end);

// As pen_text for a `row` within the text, but it also marks matches that lie across its ends.
void match_draw_row(Pen *pen, Role role, Slice text, Slice row);

// Bytes as a hex dump with its ASCII column, as wide as fits. A secret's bytes are starred out in
// both columns, which keeps every offset true.
// It borrows the body, which is not empty, and the settings.
Rows *hex_rows_new(const ViewSettings *settings, TypedBody body);
