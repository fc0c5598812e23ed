// What a step reads from its response: `assert`, `until` and `results`. Each function adds to the
// step's response_fields.
#pragma once

#include "plan/usage.h"

Assertions check_plan_read_assertions(const Site *site, const Context *context, Step *step);

// Defines the results, for the steps that follow and for other tasks.
void check_plan_read_results(const Site *map, const Context *context, Step *step);
