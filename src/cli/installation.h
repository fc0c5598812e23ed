// Finds what is installed with vero, from where the program itself is.
#pragma once

#include "base/arena.h"

// `relative` is seen from the prefix that holds bin/vero: "share/vero/examples".
Slice installation_path(const char *relative, Arena *arena);
