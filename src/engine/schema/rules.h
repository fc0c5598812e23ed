// The keywords that check a number, a string, a list or an object.
#pragma once

#include "schema/walk.h"

bool scalar_rules_check_number(Walk *walk, const Schema *schema, const Subject *subject);
bool scalar_rules_check_string(Walk *walk, const Schema *schema, const Subject *subject);

bool list_rules_check(Walk *walk, const ListRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool list_rules_check_unevaluated(Walk *walk, const ListRules *rules, const Subject *subject);

bool object_rules_check(Walk *walk, const ObjectRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool object_rules_check_unevaluated(Walk *walk, const ObjectRules *rules, const Subject *subject);

// False where the object has the rules' tag, with a value that they do not take.
bool object_rules_tag_fits(const ObjectRules *rules, Value object);
