// The parts of ncurses that vero uses. It is opened with the terminal, so that a run with no
// explorer starts sooner.
#pragma once

#include "base/library.h"

#define NCURSES_NOMACROS
#include <curses.h>

// clang-format off
#define CURSES_SYMBOLS(X) \
    X(COLORS) X(COLS) X(LINES) X(stdscr) X(alloc_pair) X(attr_set) \
    X(bkgrndset) X(cbreak) X(curs_set) X(define_key) X(delscreen) X(endwin) \
    X(erase) X(get_wch) X(getch) X(getmouse) X(has_colors) X(has_mouse) \
    X(keypad) X(mouseinterval) X(mousemask) X(move) X(mvaddnwstr) X(newterm) \
    X(nodelay) X(noecho) X(nonl) X(refresh) X(set_escdelay) X(setcchar) \
    X(start_color) X(tigetstr) X(typeahead) X(ungetch) X(use_default_colors)
// clang-format on

typedef struct {
    CURSES_SYMBOLS(LIBRARY_POINTER)
} Curses;

// Empty until curses_open has succeeded.
extern Curses curses;

bool curses_open(Arena *arena, Error *error);
