// The values that --env-file and --env give to names.
#pragma once

#include "plan/load/site.h"

// NAME=VALUE lines, as in a .env file.

// Start with `(Dotenv){.rest = text}`, where the text is UTF-8 with no byte order mark.
typedef struct {
    Slice rest;
    uint32_t lines_read;
} Dotenv;

typedef struct {
    Slice name, value; // borrowed from the text or the arena
    uint32_t line;
    const char *fault; // if set, there is no name or value; it quotes nothing of the text
    bool is_unset;     // a name alone, which the environment does not have
} DotenvEntry;

// The next entry, or the next line that is none. False at the end.
bool dotenv_next(Dotenv *dotenv, Arena *arena, DotenvEntry *entry);

typedef struct Override {
    Slice name, text;
    Source *file;         // NULL for --env
    const YamlNode *node; // in a YAML file; `text` is then that of a scalar
    uint32_t line;
    struct Override *earlier; // of the same name
    bool is_used;
} Override;

// Reads each env file, and then --env.
void override_read_all(Load *load);

// The last one of this name, which now counts as used, with those that it replaces. NULL if none.
const Override *override_take(Load *load, Slice name);
// The same for the variable of a secretRef, which comes only from a file, and is no secretRef
// itself.
const Override *override_take_variable(Load *load, Slice name);

// Where a fault in an override lies, as the plan of `name` reads it.
Site override_site(const Override *override, const Site *name);

// Once every plan has been read: reports overrides that nothing reads, so that a typo does not
// leave a run testing the wrong host.
void override_check(Load *load);
