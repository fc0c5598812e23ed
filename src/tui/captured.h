// The results that tasks have captured, in words: scrubbed, and cut to fit a line.
#pragma once

#include "tui/scene.h"

// `id = 17`. With `withholds`, `id = …`.
void captured_print(Printer *printer, const ExplanationLine *result, bool withholds);
// `id = 17, token = "«secret token»"`. A result that has no value yet is only named.
void captured_print_edge(Printer *printer, const Scene *scene, GraphEdge edge);
