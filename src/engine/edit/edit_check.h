// Compares a plan before and after an edit, with aliases followed.
#pragma once

#include "edit/assertion_edit.h"
#include "value/yaml_node.h"

// Whether the one difference between the roots is that assertion, last in that step.
bool edit_check_passes(const YamlNode *old, const YamlNode *new, const AssertionWish *wish);
