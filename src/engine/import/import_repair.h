// Makes an imported plan one that loads. Whatever changes a request leaves a TODO.
#pragma once

#include "import/import_plan.h"

// A name that never resolves, for a request that must not be sent as it stands.
#define IMPORT_NOWHERE SLICE("http://todo.invalid")

void import_repair(ImportPlan *plan);
