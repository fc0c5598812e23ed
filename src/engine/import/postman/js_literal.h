// The values that a script writes out.
#pragma once

#include "import/postman/js_span.h"
#include "import/postman/script_scope.h"

// Takes a number, a string, a template string, a regular expression, an array or an object.
JsTerm js_literal_take(ScriptScope *scope, JsSpan *span);
