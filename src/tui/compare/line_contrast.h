// The lines in which two texts differ, in time that grows only with their length.
#pragma once

#include "tui/compare/contrast.h"

// The texts are scrubbed already.
void line_contrast_add(Contrast *contrast, Slice before, Slice after);
