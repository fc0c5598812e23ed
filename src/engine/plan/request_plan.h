// The `http` map of a step.
#pragma once

#include "plan/usage.h"

// The headers stay in the source's arena, until defaults_apply merges them into the plan's.
void request_plan_read(const Site *site, const Context *context, RequestPlan *request);

// A whole URL with no query, checked as far as it is known.
const Template *request_plan_read_base(const Site *site, const Context *context);
