// Moves the hosts of an imported plan into `env`, so that it can be aimed at others.
#pragma once

#include "import/import_plan.h"

// The commonest becomes `baseUrl`, unless the plan has one, and each other is named after its host.
void import_origins_extract(ImportPlan *plan);
