#include "kinds/http/http_kind.h"

const StepKind *const step_kinds[] = {&http_kind, NULL};

_Static_assert(COUNT_OF(step_kinds) <= STEP_KIND_MAX, "raise STEP_KIND_MAX");
