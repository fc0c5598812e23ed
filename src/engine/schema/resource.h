// Schema files and the resources in them: what `$id` and the anchors name.
// An `$id` counts only inside its own file, so files never clash and their order is free.
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "schema/schema.h"
#include "value/value.h"

// The dialects of JSON Schema, and how a file says which it is in.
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
// By the version alone. Unsupported unless the root is that of an OpenAPI 3.0 or 3.1 document, or
// of a Swagger 2.0 one, whose schemas are read as 3.0's.
Dialect dialect_of_openapi(Value root);
// "2020-12, draft-07, …"
void dialect_write_names(Buffer *out);

typedef struct SchemaFile SchemaFile;

typedef struct DynamicAnchor {
    const struct DynamicAnchor *next;
    Slice name;
    Schema *schema;
} DynamicAnchor;

// The root of a file, or a schema with an `$id`.
typedef struct {
    SchemaFile *file;
    Value root;
    Slice uri;
    Slice directory; // from which it sees other files
    Dialect dialect;
    const DynamicAnchor *dynamic_anchors;
} Resource;

// The files read so far.
typedef struct {
    Arena *arena;
    Table files;   // by real path
    Table schemas; // by the address of their members
    size_t count;  // of schemas, booleans included
    bool has_write_only;
} Resources;

// They live as long as the arena.
Resources *resources_new(Arena *arena);

// The root of a file, which is read once. It is in the dialect `inherited` unless it names one.
Resource *resource_read(Resources *resources, Slice path, Dialect inherited, Error *error);
// The same for a file that the caller has read.
Resource *resource_adopt(Resources *resources, Slice path, Value root, Dialect inherited);
// Of its file, as that was first reached.
Slice resource_path(const Resource *resource);
// Whether the schema has a `$ref` beside which the dialect reads nothing.
bool resource_hides_siblings(Dialect dialect, Value source);

// The one schema for an object that stands in `parent`, or a new one for a boolean. NULL for any
// other value.
Schema *resource_schema(Resources *resources, Resource *parent, Value source);
// Makes schemas of those in a keyword's value, which stands in `resource`.
void resource_declare_held(Resources *resources, Resource *resource, const char *keyword,
                           Value held);
// NULL for a value that has not been made a schema.
Schema *resource_known_schema(const Resources *resources, Value source);
// Of an OpenAPI document, before an `$id` or an anchor is looked up in it.
void resource_declare_components(Resources *resources, const Resource *resource);

// What an `$id` or an anchor names in the resource's file: the first to claim it. Else NULL.
Resource *resource_by_uri(const Resource *resource, Slice uri);
Schema *resource_by_anchor(Resources *resources, const Resource *resource, Slice name);
// NULL if the resource has no such `$dynamicAnchor`.
const Schema *resource_dynamic_anchor(const Resource *resource, Slice name);

// Gives the error the file and the line of `part`, which points into the resource's own values.
void resource_place_error(const Resource *resource, const Value *part, Error *error);
