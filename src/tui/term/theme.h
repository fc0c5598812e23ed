// Code names roles, never colours. A theme gives each role a style, and is read from a YAML file.
#pragma once

#include "base/error.h"
#include "record/step_result.h"

// What a colour means. Code names roles, and a theme maps them to colours.

typedef enum {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_HEADING,
    ROLE_ACCENT,
    ROLE_BORDER,
    ROLE_BAR,
    ROLE_SELECTED,
    ROLE_RELATED,
    ROLE_MATCH,
    ROLE_SECRET,
    ROLE_WAITING, // the states, in the order of State
    ROLE_RUNNING,
    ROLE_PASSED,
    ROLE_FAILED,
    ROLE_ERRORED,
    ROLE_SKIPPED,
    ROLE_CANCELLED,
    ROLE_DNS, // the phases, in the order of Phase; the last is the rest of the total
    ROLE_CONNECT,
    ROLE_TLS,
    ROLE_TTFB,
    ROLE_TRANSFER,
    ROLE_CRITICAL,
    ROLE_KEY,
    ROLE_STRING,
    ROLE_NUMBER,
    ROLE_LITERAL,
    ROLE_COUNT,
} Role;

static inline Role role_of_state(State state) {
    return (Role)(ROLE_WAITING + state);
}

static inline Role role_of_phase(Phase phase) {
    return (Role)(ROLE_DNS + phase);
}

// For a JSON scalar.
Role role_of_scalar(ValueKind kind);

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
} RoleStyle;

typedef struct {
    Slice name;
    RoleStyle styles[ROLE_COUNT];
} Theme;

// Where themes are looked for, the user's folder first.
typedef struct {
    Slice folders[2];
} ThemeFolders;

// `name` is a theme's name or a path. A role that the file leaves out looks as in "default". The
// error names the file and the line.
bool theme_load(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme, Error *error);

// Whether a folder has a theme of that name.
bool theme_exists(const ThemeFolders *folders, Slice name, Arena *arena);

// The name that follows `name` in the alphabet, among all themes, going round at the end.
Slice theme_next_name(const ThemeFolders *folders, Slice name, Arena *arena);

// NULL, or a terminal without colour, gives emphasis alone.
void theme_use(const Theme *theme);

// Whether the theme in use gives each phase a colour of its own, on this terminal.
bool theme_tells_phases_apart(void);

// What is drawn next has this role, on a row of that role.
void theme_select(Role role, Role row);
