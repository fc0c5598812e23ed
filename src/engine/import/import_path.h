// The paths that an imported plan names.
#pragma once

#include "import/import_plan.h"

// A file that exists, as the plan must name it from where it is written.
Slice import_path_from_plan(ImportPlan *plan, Slice file);
