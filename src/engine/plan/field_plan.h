// The maps of a request: headers, query, form and multipart fields.
#pragma once

#include "plan/usage.h"

typedef VECTOR(FieldPlan) FieldPlanList;

FieldPlans field_plan_read(const Site *map, const Context *context);

// Appends the one or several values of a header.
void field_plan_read_header(const Site *map, const YamlPair *pair, const Context *context,
                            FieldPlanList *headers);
// Reports names that differ only in case.
void field_plan_check_header_names(const Site *map);

bool field_plan_has_header(FieldPlans headers, Slice name);
// Moves the list into the arena.
FieldPlans field_plan_finish(FieldPlanList *list, Arena *arena);
