// A file's env: inherited, declared, overridden from the command line, and rendered once.
#pragma once

#include "plan/site.h"

// Sets up the env of `root`'s source. `map` is NULL if there is none.
void env_read(const Site *root, const Site *map);

// Reports a name that nothing defines, and returns NULL. An inherited name is the variable of the
// file that declares it.
Variable *env_find(const Site *site, Slice key);

// Renders a URL that reads nothing but env and run. False for any other, or if it cannot be done.
bool env_render_url(Source *source, const Template *template, Arena *arena, Slice *url);

// Once nothing more reads it: the env as an object.
Value env_finish(Source *source);
