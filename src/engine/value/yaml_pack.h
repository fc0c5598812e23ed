// The maps of a long list in a third of the memory of their nodes, until each is read in its turn.
#pragma once

#include "value/yaml_node.h"

// Turns a map that has no anchor in it into a NODE_PACKED, which no longer needs its nodes.
void yaml_pack(YamlDocument *document, YamlNode *map, Arena *arena);

// These two give an item of the list as it was written, with its nodes in `arena`.

// With only its own pairs: the lists and maps among those are empty.
YamlNode yaml_pack_peek(const YamlDocument *document, const YamlNode *item, Arena *arena);
// Whole. After that, neither it nor an item before it can be read again.
YamlNode yaml_pack_take(YamlDocument *document, const YamlNode *item, Arena *arena);

// The same node, which with all that is inside it outlasts the arena of the item that it is in.
const YamlNode *yaml_pack_keep(const YamlDocument *document, const YamlNode *node, Arena *arena);
