// A step's `repeat`.
#pragma once

#include "plan/usage.h"

// Sets the step's mode, and adds to the context of its request what the repeat gives that.
void repeat_plan_read(const Site *site, Context *request, Step *step);
