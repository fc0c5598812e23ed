// The top line of the graph and the timeline: the plans, the progress and the counts.
#pragma once

#include "tui/scene.h"

void run_header_draw(Scene *scene, Rect line);
