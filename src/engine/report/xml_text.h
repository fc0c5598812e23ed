// Any bytes as XML 1.0. What XML or a terminal cannot hold is spelt out, as in \x00.
#pragma once

#include "base/buffer.h"

// The content of an element.
void xml_text_write(Buffer *out, Slice text);
// ` name="value"`
void xml_text_write_attribute(Buffer *out, const char *name, Slice value);
