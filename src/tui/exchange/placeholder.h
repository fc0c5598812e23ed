// What stands where there is nothing to show, and says why.
#pragma once

#include "tui/scene.h"

// For a task that has no exchange.
void placeholder_draw_task(Scene *scene, uint32_t task, Rect area);
// For bodies that may hold a secret that is not known yet.
void placeholder_draw_withheld(Rect area);
