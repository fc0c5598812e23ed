// An imported plan as YAML.
#pragma once

#include "import/core/import_plan.h"

// Returns the number of TODOs: comments, entries of `todo` and missing values.
size_t plan_writer_write(Buffer *out, ImportPlan *plan);
// As a list of that one task.
void plan_writer_write_task(Buffer *out, ImportPlan *plan, const ImportTask *task);
