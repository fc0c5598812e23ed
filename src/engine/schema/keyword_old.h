// Readers of the keywords whose meaning, before 2020-12, depends on another beside them.
#pragma once

#include "schema/keyword_value.h"

KeywordReader keyword_old_items, keyword_old_additional_items; // ListRules
KeywordReader keyword_old_minimum, keyword_old_maximum;        // NumberRules
KeywordReader keyword_old_exclusive;                           // Bound
KeywordReader keyword_old_types;                               // TypeSet, with `nullable`
KeywordReader keyword_old_nullable;                            // no field
