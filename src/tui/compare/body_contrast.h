// How two bodies differ: JSON by its paths, text by its lines, and anything else by its bytes.
#pragma once

#include "tui/body_pane.h"
#include "tui/compare/contrast.h"

// Adds a heading and its rows. A request's body that is the same adds nothing.
void body_contrast_add(Contrast *contrast, const Transcript *before, const Transcript *after,
                       Side side);
