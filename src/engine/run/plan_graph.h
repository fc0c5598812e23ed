// The record's own copy of a plan's graph.
#pragma once

#include "plan/plan.h"
#include "record/graph.h"

Graph *plan_graph_make(const Plan *plan, bool with_env);
