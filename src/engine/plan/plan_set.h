// The plan files of a load. Each is read once, however often and by whatever path it is named.
#pragma once

#include "plan/site.h"

// A file or a folder of the command line.
void plan_set_add_operand(Load *load, Slice path);

// A file that a plan includes. NULL if it cannot be read or parsed, which has been reported. One
// that is_open has not been read to its end, because it leads here.
Source *plan_set_include(const Site *site, Slice written);
