// The ways in which one more assertion could be written into a step's text. They follow the
// step's own style, and only add bytes. Not each one is sure to parse as meant.
#pragma once

#include "value/yaml_node.h"

typedef struct {
    size_t offset; // in the document's source
    Slice text;
} Insert;

// `opening` comes first in the text, and is empty unless a lone assertion becomes a list.
typedef struct {
    Insert opening, addition;
} Insertion;

typedef VECTOR(Insertion) Insertions;

// The plainest first.
Insertions insertion_list(Slice source, const YamlNode *step, Slice assertion, Arena *arena);
