// The edges between the rows of a task list, as lanes like those of `git log --graph`.
//
// An edge is left out where the drawn ones already imply it, where its other end has no row, and
// where no lane was free. What is drawn always exists. Where the lanes are too many or too long
// to follow, they give way to a single one, which has the edges of the selected task.
#pragma once

#include "tui/task_list.h"

typedef enum {
    NODE_NONE, // a heading
    NODE_ROOT,
    NODE_WHOLE,   // all its needs are drawn or implied
    NODE_PARTIAL, // some are not
} NodeKind;

// The sets have a bit for each column.
typedef struct {
    uint8_t above;  // the lanes that come in from the row above
    uint8_t joined; // those of them that the task needs
    uint8_t ending; // those that go no further
    uint8_t column; // of the node. If that is joined, the task continues a chain in its lane.
    NodeKind node;
    bool has_lane;     // that goes on below the node
    bool is_neighbour; // of the selected task, where the lanes have given way
} LaneRow;

// A zeroed one is ready.
typedef struct {
    LaneRow *rows;
    int columns; // that any row uses
    int cap;
    uint64_t rows_version;
    uint32_t *row_of; // for each task
    bool has_given_way;
    size_t selected, top, bottom; // the rows of the single lane
} Lanes;

// Lays them out again if the rows or the cap have changed. At most `cap` lanes pass a node, and
// it is at most 7.
void lanes_follow(Lanes *lanes, const TaskList *list, int cap);
void lanes_free(Lanes *lanes);

// Takes two columns of the screen for each of its own, less one.
void lanes_draw(const Lanes *lanes, Pen *pen, size_t row, Role node);
