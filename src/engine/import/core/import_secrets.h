// Takes every credential out of an imported plan, and puts a secretRef in its place.
#pragma once

#include "import/core/import_plan.h"
#include "secrets/secret_search.h"

typedef enum {
    ROLE_VALUE,  // under its name, where it has one
    ROLE_NUMBER, // in JSON, under its name
    ROLE_HEADER,
    ROLE_CREDENTIAL, // a secret part of `auth`
    ROLE_URL,
    ROLE_BODY, // a text that is neither of the next two
    ROLE_JSON_BODY,
    ROLE_FORM_BODY,
    ROLE_EXPRESSION,
    ROLE_COMMENT,
} TextRole;

// First those that their place gives away, and then the same values wherever else they stand.
void import_secrets_hide(ImportPlan *plan);
