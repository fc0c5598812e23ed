#pragma once

#include "plan/plan.h"

// Every task of the plan, each after those that it needs.
const uint32_t *need_order_make(const Plan *plan, Arena *arena);
