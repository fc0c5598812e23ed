// The keywords that check a number or a string.
#pragma once

#include "schema/walk.h"

bool scalar_rules_check_number(Walk *walk, const Schema *schema, const Subject *subject);
bool scalar_rules_check_string(Walk *walk, const Schema *schema, const Subject *subject);
