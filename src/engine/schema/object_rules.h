// The keywords that check an object.
#pragma once

#include "schema/walk.h"

bool object_rules_check(Walk *walk, const ObjectRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool object_rules_check_unevaluated(Walk *walk, const ObjectRules *rules, const Subject *subject);

// False where the object has the rules' tag, with a value that they do not take.
bool object_rules_tag_fits(const ObjectRules *rules, Value object);
