// A `secretRef` of env, from a variable or from a file.
#pragma once

#include "plan/site.h"

bool secret_ref_is(const YamlNode *map);

// The secret of the env name `name`, in the plan's arena. Where it is empty, `fault` is the message
// for a task that needs it, or NULL if no secrets are read or the fault is reported already.
Slice secret_ref_read(const Site *map, Slice name, const char **fault);

// Reports the missing secrets that the plan's tasks read, once the selection has been made.
void secret_ref_report_missing(Load *load, bool is_narrowed);
