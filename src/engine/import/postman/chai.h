// Chai's chains, such as `.to.be.an("array").that.is.not.empty`, as assertions.
#pragma once

#include "import/postman/js_expression.h"

// Adds what the chain asserts of the subject, which may be pm.response. False if any link of it
// has no translation, or if it asserts nothing.
bool chai_translate(ScriptScope *scope, JsTerm subject, JsSpan chain, Terms *assertions);
