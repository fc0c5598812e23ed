// The keywords that check a list.
#pragma once

#include "schema/walk.h"

bool list_rules_check(Walk *walk, const ListRules *rules, const Subject *subject);
// Once every other keyword of the schema has marked what it evaluated.
bool list_rules_check_unevaluated(Walk *walk, const ListRules *rules, const Subject *subject);
