// A line that says why the run is not going on, and which keys let it.
#pragma once

#include "tui/scene.h"

// Takes it off the bottom of the area, where there is something to say.
void halt_line_draw(Scene *scene, Rect *area);
