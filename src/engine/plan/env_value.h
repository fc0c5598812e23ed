// One value of env, from YAML or from --env, with a hole for each template in it.
#pragma once

#include "plan/site.h"

typedef struct {
    Site site;
    Value *slot;
    const Template *template; // NULL for a secret that was not read
    Slice unset;              // the variable of such a secret, if that is because it has no value
} Hole;

typedef struct {
    VECTOR(Hole) holes;
    bool has_secret_ref;
} EnvValue;

// Fills `slot`, in the plan's arena, as far as it can be filled before rendering.
void env_value_read(const Site *site, Slice name, Value *slot, EnvValue *value);

// Replaces what is in `slot` with the override, read as the same type.
void env_value_override(const Site *site, Field override, Value *slot, EnvValue *value);
