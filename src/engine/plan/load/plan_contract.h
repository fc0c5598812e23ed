// A plan's `openapi` key.
#pragma once

#include "plan/format/section.h"
#include "plan/plan.h"

extern const Section format_openapi;

// That of --openapi, or else the file's own `openapi`, or else that of the last file it includes
// which has one. NULL for none. Each document is loaded once for each file of known deviations.
const PlanContract *plan_contract_read(Load *load, const Entry *own, Includes includes);

// Once all plans are read: notes where each file of known deviations is used from, and whether a
// plan that uses it is no part of the run.
void plan_contract_find_users(Load *load);
