// A file's env: declared, overridden from the command line, and rendered once.
#pragma once

#include "plan/site.h"

// Sets up the env of `root`'s source, and returns it as an object. `map` is NULL if there is none.
Value env_read(const Site *root, const Site *map);

// Reports a name that nothing defines, and returns NULL.
Variable *env_find(const Site *site, Slice name);

// Renders a URL that reads nothing but env and run. False for any other, or if it cannot be done.
bool env_render_url(Source *source, const Template *template, Arena *arena, Slice *url);

// Reports the secrets that tasks read and that are not set, and releases what env_read took.
void env_finish(Source *source);
