// The current theme on the current terminal.
#pragma once

#include "tui/theme.h"

// NULL, or a terminal without colour, gives emphasis alone.
void palette_use(const Theme *theme);

// What is drawn next has this role, on a row of that role.
void palette_select(Role role, Role row);

// As palette_select, with the colour of `behind` as the background, for a cell that two share.
void palette_select_over(Role role, Role behind, Role row);
