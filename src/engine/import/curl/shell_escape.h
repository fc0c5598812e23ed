// The backslash escapes of $'…' and of printf.
#pragma once

#include "base/buffer.h"

// Appends what the escape at the start of `text` stands for, and returns what follows it.
Slice shell_escape_read(Buffer *out, Slice text);
