// The pairs of a YAML map, with each key once and `<<` merged.
#pragma once

#include "value/yaml_node.h"

// Gives `map` its pairs, in the arena, from the `count` keys and values that alternate in `nodes`.
// What it must leave out goes to the document's faults.
void yaml_map_build(YamlNode *map, const YamlNode *nodes, size_t count, Arena *arena,
                    YamlDocument *document);
