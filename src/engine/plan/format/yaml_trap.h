// Text that YAML reads as something other than what its author meant. Each function gives the
// cause and the cure, or NULL where it sees no trap. `text` is the document's source.
#pragma once

#include "value/yaml_node.h"

// Behind a syntax error, which it moves to the line above where the cause is there.
const char *yaml_trap_in_syntax(Slice text, Error *error);

// In a key that is not known.
const char *yaml_trap_in_key(Slice key);

const char *yaml_trap_in_value(const YamlNode *node, Slice text);
const char *yaml_trap_in_expression(const YamlNode *node, Slice text);

// Follows the pieces into which a [...] list or {...} map splits an expression at its commas.
// A zeroed one is before the first piece.
typedef struct {
    int depth;
    char quote;
} YamlSplit;

// Takes the next piece, and returns whether the expression is still open after it.
bool yaml_trap_continues(YamlSplit *split, const YamlNode *piece);
