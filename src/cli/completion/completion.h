// Each shell's completion script, made from the tables of commands and flags.
#pragma once

#include "base/buffer.h"

void completion_write_bash(Buffer *out);
void completion_write_zsh(Buffer *out);
void completion_write_fish(Buffer *out);
