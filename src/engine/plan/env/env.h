// A file's env: inherited, declared, overridden from the command line, and rendered once.
#pragma once

#include "plan/load/site.h"

// Sets up the env of `root`'s source. `map` is NULL if there is none.
void env_read(const Site *root, const Site *map);

// Reports a name that nothing defines, and returns NULL. An inherited name is the variable of the
// file that declares it.
Variable *env_find(const Site *site, Slice key);

// Has env and run, for what can be evaluated at load.
const Scope *env_scope(const Source *source);
// Whether it reads nothing but run, env names that could be rendered, and the `given` names.
bool env_knows(const Source *source, const Expr *expr, NameSet given);
bool env_knows_template(const Source *source, const Template *template);

// Once nothing more reads it: sets the file's `env` and `declared_env`.
void env_finish(Source *source, PlanFile *file);
