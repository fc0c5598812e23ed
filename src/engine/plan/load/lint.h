// Warnings about what loads, but may pass by accident or send what was not meant.
#pragma once

#include "plan/load/site.h"

void lint_step(const Site *site, const Task *task, const Step *step);
// A template inside one of its strings is an error, since `!=` would hold of it whatever came.
void lint_expression(const Site *site, const Expr *expr);
