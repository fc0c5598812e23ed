// Writes once what every request of an imported plan has.
#pragma once

#include "import/import_plan.h"

// Moves the headers and the auth that all steps share to the defaults, if there are several steps.
void import_defaults_extract(ImportPlan *plan);
