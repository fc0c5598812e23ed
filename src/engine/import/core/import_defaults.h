// Writes once what the requests of an imported plan share: their hosts, headers and auth.
#pragma once

#include "import/core/import_plan.h"

// The commonest becomes `baseUrl`, unless the plan has one, and each other is named after its host.
void import_origins_extract(ImportPlan *plan);

// Moves the headers and the auth that all steps share to the defaults, if there are several steps.
void import_defaults_extract(ImportPlan *plan);
