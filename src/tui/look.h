// How a role is drawn.
#pragma once

#include "base/error.h"

typedef enum { COLOR_OF_ROW, COLOR_PALETTE, COLOR_RGB } ColorKind;

typedef struct {
    ColorKind kind;
    uint32_t value; // an index of the terminal's palette, or 0xRRGGBB
} Color;

typedef enum {
    EMPHASIS_BOLD = 1 << 0,
    EMPHASIS_DIM = 1 << 1,
    EMPHASIS_ITALIC = 1 << 2,
    EMPHASIS_UNDERLINE = 1 << 3,
    EMPHASIS_REVERSE = 1 << 4,
} Emphasis;

// A colour that is left out is that of the row, then that of ROLE_TEXT, then the terminal's own.
typedef struct {
    Color foreground, background;
    unsigned emphasis; // of Emphasis
} Look;

// Words such as "bold red", "208 on black" or "#ffffff on #1d2021".
bool look_parse(Slice words, Look *look, Arena *arena, Error *error);
