// The words of a POSIX shell: quotes, escapes and expansions.
#pragma once

#include "import/curl/shell.h"

// Skips spaces and line continuations.
void sh_word_skip_blanks(Shell *shell);
// Whether a word starts here.
bool sh_word_is_next(const Shell *shell);
// Reads one, which adds none or several to `words` where an unquoted variable is empty or has
// spaces.
void sh_word_read(Shell *shell, ImportNames *words);
// Expands all that is left, as the body of a here-document.
Slice sh_word_read_document(Shell *shell);
