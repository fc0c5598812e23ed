// The collection, a folder or a request, as one of the chain from which a request inherits.
#pragma once

#include "base/table.h"
#include "value/value.h"

typedef struct Level {
    struct Level *outer;
    Value item;
    Table quoted; // the script lines that stand as a TODO already, with the step that has each
} Level;
