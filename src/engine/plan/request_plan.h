// The `http` map of a step.
#pragma once

#include "plan/usage.h"

// The headers stay in the source's arena, until defaults_apply merges them into the plan's.
void request_plan_read(const Site *site, const Context *context, RequestPlan *request);

// A URL, checked as far as it is known. With `is_path` NULL it must be whole; else that is set
// where it is known to start with /.
const Template *request_plan_read_url(const Site *site, const Context *context, bool *is_path);
