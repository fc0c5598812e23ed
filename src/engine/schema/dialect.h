// The dialects of JSON Schema, and how a file says which it is in.
#pragma once

#include "base/buffer.h"
#include "value/value.h"

typedef enum {
    DIALECT_UNSUPPORTED = 0,
    DIALECT_DRAFT_04 = 1 << 0,
    DIALECT_DRAFT_07 = 1 << 1,
    DIALECT_2020_12 = 1 << 2,
    DIALECT_OPENAPI_3_0 = 1 << 3,
    DIALECT_OPENAPI_3_1 = 1 << 4,
} Dialect;

enum {
    DIALECTS_OPENAPI = DIALECT_OPENAPI_3_0 | DIALECT_OPENAPI_3_1,
    DIALECTS_NEW = DIALECT_2020_12 | DIALECT_OPENAPI_3_1,
    // In these a `$ref` hides the keywords beside it, and an id's fragment is an anchor.
    DIALECTS_OLD = DIALECT_DRAFT_04 | DIALECT_DRAFT_07 | DIALECT_OPENAPI_3_0,
    DIALECTS_ALL = DIALECTS_NEW | DIALECTS_OLD,
};

// The one that a `$schema` names: `inherited` for an empty one.
Dialect dialect_named(Slice uri, Dialect inherited);
// That of the schemas in a file with this root: by its `$schema`, or as an OpenAPI document.
Dialect dialect_of_file(Value root, Dialect inherited);
// By the version alone. Unsupported unless the root is that of an OpenAPI 3.0 or 3.1 document.
Dialect dialect_of_openapi(Value root);
// "2020-12, draft-07, …"
void dialect_write_names(Buffer *out);
