// The commands of a POSIX shell: lists, pipes, groups, redirections and here-documents.
#pragma once

#include "import/curl/shell.h"

void sh_script_read(Shell *shell);
// After a "$(": reads up to its end, and returns its value. NULL data where that is not known.
Slice sh_script_substitute(Shell *shell);
