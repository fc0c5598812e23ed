// The collection, a folder or a request, as one of the chain from which a request inherits.
#pragma once

#include "base/table.h"
#include "value/value.h"

typedef struct Level {
    struct Level *outer;
    Value item;
    Table quoted; // the statements that stand in a `todo` already, with the task that has each
} Level;
