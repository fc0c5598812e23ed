// The keywords that check a number, a string, a list or an object.
#pragma once

#include "schema/walk.h"

bool rules_check_number(Walk *walk, const Schema *schema, const Subject *subject);
bool rules_check_string(Walk *walk, const Schema *schema, const Subject *subject);

bool rules_check_list(Walk *walk, const ListRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool rules_check_unevaluated_items(Walk *walk, const ListRules *rules, const Subject *subject);

bool rules_check_object(Walk *walk, const ObjectRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool rules_check_unevaluated_properties(Walk *walk, const ObjectRules *rules,
                                        const Subject *subject);

// False where the object has the rules' tag, with a value that they do not take.
bool rules_tag_fits(const ObjectRules *rules, Value object);
