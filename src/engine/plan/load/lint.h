// Warnings about what loads, but may pass by accident or send what was not meant.
#pragma once

#include "plan/load/site.h"

void lint_step(const Site *site, const Task *task, const Step *step);
void lint_expression(const Site *site, const Expr *expr);
