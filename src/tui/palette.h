// The current theme on the current terminal.
#pragma once

#include "tui/theme.h"

// NULL, or a terminal without colour, gives emphasis alone.
void palette_use(const Theme *theme);

// What is drawn next has this role, on a row of that role.
void palette_select(Role role, Role row);
