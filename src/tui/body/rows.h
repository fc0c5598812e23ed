// A body as rows that are walked one at a time and never counted, so its size does not matter.
#pragma once

#include "record/transcript.h"
#include "secrets/scrubber.h"
#include "tui/pen.h"
#include "tui/search.h"

// What the rows depend on beside the body. Its owner may change it between any two calls, and then
// settles the spots that it holds.
typedef struct {
    Scrubber *scrubber; // NULL shows secrets
    int width;          // at least 1
} Lens;

// Changes whenever what is hidden does.
static inline uint64_t lens_secrecy(const Lens *lens) {
    return lens->scrubber ? scrubber_version(lens->scrubber) + 2 : 1;
}

typedef struct TreeNode TreeNode;

// Names one row.
typedef struct {
    TreeNode *node; // in a tree
    size_t offset;
} Spot;

typedef struct Rows Rows;

// There is always at least one row.
typedef struct {
    // The first row, or with SEARCH_BACK the last.
    Spot (*edge)(Rows *rows, SearchDirection direction);
    // The row that now holds what the spot was at.
    Spot (*settle)(Rows *rows, Spot spot);
    // To the next row or the one before. False at an end.
    bool (*step)(Rows *rows, Spot *spot, SearchDirection direction);
    // To the nearest row on which a match starts. Only SEARCH_HERE counts the spot's own.
    bool (*find)(Rows *rows, Spot *spot, Slice query, SearchDirection direction);
    void (*draw)(Rows *rows, Spot spot, Pen *pen);
    void (*free)(Rows *rows);
} RowsType;

// The first member of each kind of rows.
struct Rows {
    const RowsType *type;
};
