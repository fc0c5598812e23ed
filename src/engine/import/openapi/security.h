// The credentials that an operation asks for, each as a secret named after its scheme.
#pragma once

#include "import/openapi/draft.h"

// Of its alternatives, the first that a plan can meet.
bool security_add(Draft *draft, OpenApiPart operation);
