// The credentials that an import has met, each with the secret variable that stands for it.
#pragma once

#include "import/import_plan.h"
#include "secrets/secret_search.h"

// Start with `(ImportVault){.plan = plan}`.
typedef struct {
    ImportPlan *plan;
    Table variables;     // by value
    SecretSearch search; // of those that are long enough to be known elsewhere
} ImportVault;

// The text with a secret variable in place of its literal bytes. Variables that it reads become
// secrets too. Equal values share a variable, which is named after the first `name`.
Slice import_vault_hide(ImportVault *vault, Slice name, Slice text);
void import_vault_hide_variable(ImportVault *vault, ImportVariable *variable);
// Only has the value searched for.
void import_vault_watch(ImportVault *vault, Slice name, Slice value);
void import_vault_free(ImportVault *vault);
