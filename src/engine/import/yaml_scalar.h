// Text as a YAML string that reads back the same, in the plainest style that can hold it. No
// character of the result acts on a terminal.
#pragma once

#include "base/buffer.h"

// On one line. The text is valid UTF-8.
void yaml_scalar_write(Buffer *out, Slice text);
// The same after a key or a dash, and with the line's end. Lines of text go in a block at `indent`,
// which is two more than that of the key or dash.
void yaml_scalar_write_value(Buffer *out, Slice text, size_t indent);
// One line of any bytes, for a comment.
void yaml_scalar_write_comment(Buffer *out, Slice line);
