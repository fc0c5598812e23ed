// The plan files of a load. Each is read once, however often and by whatever path it is named.
#pragma once

#include "plan/load/source.h"

// A file or a folder of the command line.
void plan_file_add_operand(Load *load, Slice path);
