// Commands for Windows's cmd.exe, as browsers copy them.
#pragma once

#include "import/curl/shell.h"

// Whether the first curl command has cmd's carets, or the text its `set` or %NAME%.
bool cmd_shell_is(Slice text);
void cmd_shell_read(Shell *shell);
