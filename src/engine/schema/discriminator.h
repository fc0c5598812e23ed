// OpenAPI's `discriminator`: a property whose value names the schema that an object must match.
#pragma once

#include "schema/compiler.h"

typedef struct {
    Slice name;
    const Schema *schema;
    bool inherits; // its `allOf` leads back to the schema that has the discriminator
} Branch;

struct Discriminator {
    Slice property;
    const Branch *branches; // those of its `mapping` first
    size_t count;
    bool names_all; // no alternative is written in place, and no mapping is broken
};

// Fills in a `const Discriminator *`.
bool discriminator_read(Compiler *compiler, const Value *value, void *field);

// NULL where the object names none.
const Branch *discriminator_choose(const Discriminator *discriminator, Value object);
// Whether some branch lists the object's value of the property in its own `enum` or `const`.
bool discriminator_is_listed(const Discriminator *discriminator, Value object);
