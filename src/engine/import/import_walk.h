// Visits every text of an imported plan.
#pragma once

#include "import/import_plan.h"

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

typedef struct ImportVisitor {
    // Returns the text to stand in its place. An expression that comes back empty becomes a TODO.
    Slice (*visit)(struct ImportVisitor *visitor, TextRole role, Slice name, Slice text);
    ImportPlan *plan;
} ImportVisitor;

// The values of variables that are hidden are left out.
void import_walk(ImportVisitor *visitor);
