// An operation's parameters: the required ones, and those of the query that have an example.
#pragma once

#include "import/openapi/draft.h"

// Sets the step's URL to the path, with an `env` value for each simple parameter of it.
bool parameters_add(Draft *draft, Slice path, OpenApiPart path_item, OpenApiPart operation);
