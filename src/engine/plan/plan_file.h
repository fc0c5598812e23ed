// One plan file of a load, from its tree to its tasks.
#pragma once

#include "plan/load.h"

// Reads the files that it includes, and then adds it and its tasks to the load.
void plan_file_read(Source *source);

// For a file that is to be run by itself: reports that neither it nor its includes have tasks.
void plan_file_require_tasks(Source *source);
