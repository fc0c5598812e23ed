// The two lines above an exchange: whose it is, and what it asked and got.
#pragma once

#include "tui/scene.h"

enum { HEADING_HEIGHT = 2 };

void heading_draw(Scene *scene, const Focus *focus, Rect area, bool withholds);
