// A graph as the source of a drawing. Arrows run from a task to those that need it, and name the
// results that they carry.
#pragma once

#include "base/buffer.h"
#include "record/graph.h"

typedef enum { DIAGRAM_DOT, DIAGRAM_MERMAID, DIAGRAM_NONE } DiagramLanguage;

void diagram_write(Buffer *out, const Graph *graph, DiagramLanguage language);
