// Whether a graph that came from logs is one that a plan could have made.
#pragma once

#include "record/graph.h"

// It has no cycle, and each row stands with its join, which alone needs it.
bool log_soundness_check(const Graph *graph);
