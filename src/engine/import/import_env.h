// The `env` of an imported plan.
#pragma once

#include "import/import_plan.h"

// Its name is made of the words of `title`, and is unique. One with an absent value is read from
// the environment. It also becomes a secret if its name, or a place that reads it, says so.
ImportVariable *import_env_add(ImportPlan *plan, Slice title, Value value);
// One that a run must be given, since the source has no value for it. The words say what to give.
__attribute__((format(printf, 3, 4))) ImportVariable *
import_env_missing(ImportPlan *plan, Slice title, const char *format, ...);
// Makes it a secretRef, to a variable named after it, and so keeps its value out of the plan.
void import_env_hide(ImportPlan *plan, ImportVariable *variable);
// A secretRef to the environment's variable of exactly this name; the same one on each call.
ImportVariable *import_env_external(ImportPlan *plan, Slice name);

// The next variable that an expression reads, taken off its front. NULL at the end.
ImportVariable *import_env_next_read(const ImportPlan *plan, Slice *expression);
// The text with the value of each variable in place of its template, as far as they are known.
Slice import_env_expand(ImportPlan *plan, Slice text);
// Whether each of the text's templates is just a variable, and so may stand in `defaults`.
bool import_env_is_all_read(const ImportPlan *plan, Slice text);
// The variable that an expression such as `env.token` is; NULL for any other expression.
const ImportVariable *import_env_find(const ImportPlan *plan, Slice expression);
