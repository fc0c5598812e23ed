// The lines between two columns of boxes. Boxes on the right that need the same boxes on the left
// share a vertical trunk. What is drawn always exists, and what would mislead is left out.
#pragma once

#include "tui/term/pen.h"

enum { WIRES_MAX_PORTS = 64, WIRES_MAX_TRUNKS = 3 };

// A bit for each port of one side.
typedef uint64_t Ports;

// Where a line may meet a column.
typedef struct {
    int row;
    Slice label; // scrubbed
    Ports needs; // of a port on the right
} Port;

typedef struct {
    Port ports[WIRES_MAX_PORTS]; // from the top
    int count;
    int label_width; // 0 where this side has no labels
    Ports lit;       // whose lines stand out
} WireSide;

int wires_width(int label_width, int trunks);
// Returns the ports on the right whose lines found no room.
Ports wires_draw(Rect area, const WireSide *left, const WireSide *right, int trunks);
