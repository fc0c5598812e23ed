// A `json` body as compact text with gaps.
#pragma once

#include "plan/usage.h"

void json_plan_read(const Site *site, const Context *context, BodyPlan *body);
