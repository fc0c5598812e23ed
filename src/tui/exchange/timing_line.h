// An exchange's phases under its panes, each with a bar.
#pragma once

#include "tui/scene.h"

// Takes one row off the bottom of `area`, or two where it is narrow.
void timing_line_draw(Scene *scene, const Transcript *transcript, Rect *area);
