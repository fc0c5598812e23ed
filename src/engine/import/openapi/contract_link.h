// The `openapi` key of an imported plan.
#pragma once

#include "import/import.h"

// Switches the contract on, or leaves a TODO that says why a plan could not load it.
void contract_link(ImportPlan *plan, const ImportInput *input);
