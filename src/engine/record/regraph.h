// Gives a record its graph, or moves it to another load of its plans. A task keeps its run
// wherever the new graph has one with the same plan's path and the same name.
#pragma once

#include "record/record.h"

// Takes over the graph, and frees the one before it.
void regraph(Record *record, Graph *graph);
