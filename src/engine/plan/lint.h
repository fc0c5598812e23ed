// Warnings about steps that load, but may pass by accident.
#pragma once

#include "plan/site.h"

void lint_step(const Site *site, const Task *task, const Step *step);
