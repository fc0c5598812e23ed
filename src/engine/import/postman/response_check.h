// The last word of `pm.response.to.have.status(200)` and its kin, as an assertion.
#pragma once

#include "import/postman/js_span.h"
#include "import/postman/script_scope.h"

JsTerm response_check(ScriptScope *scope, Slice word, JsSpan inside);
// The part of `root` that a string such as "items[0].id" names.
JsTerm response_check_path(ScriptScope *scope, JsTerm root, JsTerm path);
