// One value of env or a row, from YAML or from an override, with a hole for each template in it.
#pragma once

#include "plan/env/override.h"
#include "plan/load/compile.h"
#include "plan/load/site.h"

bool secret_ref_is(const YamlNode *map);

// Reports the missing secrets that the plan's tasks read, once the selection has been made.
void secret_ref_report_missing(Load *load, bool is_narrowed);
// Gives each of them to the tasks that read it, as their `missing_secret`, and leaves none to
// report.
void secret_ref_defer_missing(Load *load);

typedef struct {
    Site site;
    Value *slot;
    const Template *template; // NULL for a secret that was not read, or a missingValue
    const char *fault;        // why that is missing, for a task that needs it
    UseRange reads;
} Hole;

typedef struct {
    Context context; // of its templates
    bool is_data;    // it has neither templates nor secretRef, whatever it looks like
    VECTOR(Hole) holes;
    bool has_secret_ref;
    bool replaces_secret; // an override stands where the plan has a secretRef
} EnvValue;

// Fills `slot`, in the plan's arena, as far as it can be filled before rendering.
void env_value_read(const Site *site, Slice name, Value *slot, EnvValue *value);

// Replaces what is in `slot` with the override, read as the same type. `site` is the name's.
void env_value_override(const Site *site, const Override *override, Value *slot, EnvValue *value);
