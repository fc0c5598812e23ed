// A step as it is written, for a reader.
#pragma once

#include "value/yaml_node.h"

// Its YAML, less its indentation. A literal that a request would hide, such as a password, is
// «secret». The rest must still go through the run's scrubber.
Slice step_source_copy(Slice document, const YamlNode *step, Arena *arena);
