// NAME=VALUE lines, as in a .env file.
#pragma once

#include "base/arena.h"

// Start with `(Dotenv){.rest = text}`, where the text is UTF-8 with no byte order mark.
typedef struct {
    Slice rest;
    uint32_t lines_read;
} Dotenv;

typedef struct {
    Slice name, value; // borrowed from the text or the arena
    uint32_t line;
    const char *fault; // if set, there is no name or value; it quotes nothing of the text
} DotenvEntry;

// The next entry, or the next line that is none. False at the end.
bool dotenv_next(Dotenv *dotenv, Arena *arena, DotenvEntry *entry);
