// The tasks of a source that is a series of requests with no names, such as a recording.
#pragma once

#include "import/import_plan.h"

// Adds a task of one step, which is named and ordered only once the credentials are out of its URL.
ImportTask *import_sequence_add(ImportPlan *plan, const ImportStep *step);

// A request that may change something waits for all before it, and all after it wait for it.
// Reads between two such run at once.
void import_sequence_finish(ImportPlan *plan);
