// A JavaScript expression as an expression of a plan.
#pragma once

#include "import/postman/js_span.h"
#include "import/postman/sandbox.h"

// Of all of the span.
JsTerm js_expression(ScriptScope *scope, JsSpan span);
// Of what stands in a call's parentheses. The count is of all, also of those that do not fit.
Arguments js_expression_arguments(ScriptScope *scope, JsSpan span);
