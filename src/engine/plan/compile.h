// A plan's scalars to expressions and templates, with their names checked. Each function reports
// what is amiss and returns NULL.
#pragma once

#include "plan/usage.h"

const Expr *compile_expression(const Site *site, const Context *context);
// One that must yield true or false.
const Expr *compile_condition(const Site *site, const Context *context);
const Template *compile_template(const Site *site, const Context *context);
// For text that stands in for the site's own.
const Template *compile_text(const Site *site, const Context *context, Slice text);
