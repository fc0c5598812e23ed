// An imported plan as YAML.
#pragma once

#include "import/core/import_plan.h"

// Returns the number of TODOs: comments, entries of `todo` and missing values.
size_t plan_writer_write(Buffer *out, ImportPlan *plan);
