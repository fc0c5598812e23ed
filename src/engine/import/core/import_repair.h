// Makes an imported plan one that loads. Whatever changes a request leaves a TODO.
#pragma once

#include "import/core/import_plan.h"

void import_repair(ImportPlan *plan);
