// Names for tasks, tags, variables and results, made of any text.
#pragma once

#include "import/import_plan.h"

typedef enum {
    NAME_KEBAB, // list-orders, in any script
    NAME_CAMEL, // listOrders, which an expression can read
    NAME_UPPER, // LIST_ORDERS
} NameStyle;

// The first words of `title`, or `otherwise` where it has none that the style can use.
Slice import_name_make(ImportPlan *plan, Slice title, NameStyle style, const char *otherwise);
// Adds the name to `taken`, after a separator and a number if it is there already.
Slice import_name_claim(ImportPlan *plan, Table *taken, Slice name, const char *separator);
