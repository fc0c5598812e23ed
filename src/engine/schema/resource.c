#include "schema/resource.h"

#include "base/file.h"
#include "schema/keyword.h"
#include "schema/reference.h"
#include "value/document.h"

static const struct {
    const char *name;
    const char *uri; // without its scheme and its empty fragment, which both vary in the wild
    Dialect dialect;
} dialects[] = {
    {"2020-12", "json-schema.org/draft/2020-12/schema", DIALECT_2020_12},
    {"draft-07", "json-schema.org/draft-07/schema", DIALECT_DRAFT_07},
    {"draft-04", "json-schema.org/draft-04/schema", DIALECT_DRAFT_04},
    {"OpenAPI 3.1", "spec.openapis.org/oas/3.1/dialect/base", DIALECT_OPENAPI_3_1},
};

Dialect dialect_named(Slice uri, Dialect inherited) {
    if (!uri.len)
        return inherited;
    size_t scheme = slice_find(uri, SLICE("://"));
    if (scheme != SLICE_NOT_FOUND)
        uri = slice_skip(uri, scheme + strlen("://"));
    if (slice_ends_with(uri, SLICE("#")))
        uri.len--;
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (slice_is(uri, dialects[i].uri))
            return dialects[i].dialect;
    return DIALECT_UNSUPPORTED;
}

// YAML reads an unquoted 3.0 as a number.
static Slice text_at(Value root, Slice key) {
    return value_text_or_empty(value_field(root, key, NULL));
}

Dialect dialect_of_openapi(Value root) {
    if (slice_is_among(text_at(root, SLICE("swagger")), "2.0 2"))
        return DIALECT_OPENAPI_3_0;
    Slice version = text_at(root, SLICE("openapi"));
    if (!slice_is(slice_split(&version, '.'), "3") || !version.data)
        return DIALECT_UNSUPPORTED;
    Slice minor = slice_split(&version, '.');
    if (slice_is(minor, "0"))
        return DIALECT_OPENAPI_3_0;
    return slice_is(minor, "1") ? DIALECT_OPENAPI_3_1 : DIALECT_UNSUPPORTED;
}

// That of the schemas in a file with this root: by its `$schema`, or as an OpenAPI document.
static Dialect dialect_of_file(Value root, Dialect inherited) {
    Dialect openapi = dialect_of_openapi(root);
    if (openapi)
        return dialect_named(text_at(root, SLICE("jsonSchemaDialect")), openapi);
    return dialect_named(text_at(root, SLICE("$schema")), inherited);
}

void dialect_write_names(Buffer *out) {
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        buffer_format(out, "%s%s", i ? ", " : "", dialects[i].name);
}

// Finding the line of an error reads the whole file again.
enum { MOST_PLACED_ERRORS = 100 };

struct SchemaFile {
    Slice path; // as it was first reached
    Value root;
    size_t error_count;
    Resource *other;     // the same file, read for another dialect
    bool has_components; // schemas of an OpenAPI document, whose names are not yet declared
    Table ids;           // of Resource
    Table anchors;       // of Schema, by "uri#name"
};

static Slice text_field(Value object, Slice key) {
    Value field = value_field(object, key, NULL);
    return field.kind == VALUE_STRING ? value_text(field) : (Slice){0};
}

static void claim(Table *table, Slice name, void *owner) {
    if (!table_find(table, name))
        table_add(table, name)->pointer = owner;
}

static void *owner_of(const Table *table, Slice name) {
    const TableSlot *slot = table_find(table, name);
    return slot ? slot->pointer : NULL;
}

// The key of an object among the schemas: the bytes of the pointer to its members.
static Slice identity(const Value *object) {
    return (Slice){(const char *)&object->members, sizeof object->members};
}

Schema *resource_known_schema(const Resources *resources, Value source) {
    if (source.kind != VALUE_OBJECT || !source.len)
        return NULL;
    return owner_of(&resources->schemas, identity(&source));
}

static Slice anchor_key(Resources *resources, const Resource *resource, Slice name) {
    return arena_format(resources->arena, "%.*s#%.*s", SLICE_ARG(resource->uri), SLICE_ARG(name));
}

bool resource_hides_siblings(Dialect dialect, Value source) {
    return dialect & DIALECTS_OLD && value_field(source, SLICE("$ref"), NULL).kind != VALUE_ABSENT;
}

static Slice id_of(Value source, Dialect dialect) {
    if (dialect == DIALECT_OPENAPI_3_0)
        return (Slice){0};
    return text_field(source, dialect == DIALECT_DRAFT_04 ? SLICE("id") : SLICE("$id"));
}

// In an OpenAPI document a schema may have a `$schema` without an `$id`.
static Resource *in_dialect(Resource *parent, Dialect dialect, Arena *arena) {
    if (!dialect || parent->dialect != DIALECT_OPENAPI_3_1)
        return parent;
    Resource *resource = arena_duplicate(arena, parent, sizeof *parent);
    resource->dialect = dialect;
    return resource;
}

// Faulty names are passed over here, and reported if their schema is ever compiled.
static Resource *declare_resource(Resources *resources, Resource *parent, Value source) {
    Arena *arena = resources->arena;
    bool is_root = source.members == parent->root.members;
    if (!is_root && resource_hides_siblings(parent->dialect, source))
        return parent;
    Dialect dialect = dialect_named(text_field(source, SLICE("$schema")), parent->dialect);
    Slice fragment = id_of(source, dialect), uri, path;
    Slice id = fragment.len ? slice_split(&fragment, '#') : fragment;
    if (!id.len || !uri_resolve(parent->uri, id, arena, &uri))
        return is_root || dialect == parent->dialect ? parent : in_dialect(parent, dialect, arena);
    Resource *resource = is_root ? parent : arena_duplicate(arena, parent, sizeof *parent);
    resource->uri = uri;
    claim(&resource->file->ids, uri, resource);
    if (is_root)
        return resource;
    resource->root = source;
    resource->dynamic_anchors = NULL;
    resource->dialect = dialect;
    if (uri_to_path(id, arena, &path))
        resource->directory = file_directory(file_join(arena, parent->directory, path));
    return resource;
}

static void declare_id_fragment(Resources *resources, Schema *schema) {
    Resource *resource = schema->resource;
    Slice name = id_of(schema->source, resource->dialect);
    if (name.len)
        slice_split(&name, '#');
    if (name.len && !resource_hides_siblings(resource->dialect, schema->source))
        claim(&resource->file->anchors, anchor_key(resources, resource, name), schema);
}

static void declare_anchors(Resources *resources, Schema *schema) {
    Resource *resource = schema->resource;
    if (resource->dialect & DIALECTS_OLD) {
        declare_id_fragment(resources, schema);
        return;
    }
    Slice name = text_field(schema->source, SLICE("$anchor"));
    if (name.len)
        claim(&resource->file->anchors, anchor_key(resources, resource, name), schema);
    name = text_field(schema->source, SLICE("$dynamicAnchor"));
    if (!name.len)
        return;
    claim(&resource->file->anchors, anchor_key(resources, resource, name), schema);
    DynamicAnchor *anchor = ARENA_NEW(resources->arena, DynamicAnchor);
    *anchor = (DynamicAnchor){resource->dynamic_anchors, name, schema};
    resource->dynamic_anchors = anchor;
}

static void declare(Resources *resources, Resource *parent, Value source) {
    if (source.kind == VALUE_OBJECT)
        resource_schema(resources, parent, source);
}

static void declare_held(Resources *resources, Resource *resource, Holding holds, Value held) {
    if (holds == HOLDS_SCHEMA_OR_LIST)
        holds = held.kind == VALUE_LIST ? HOLDS_LIST : HOLDS_SCHEMA;
    if (holds == HOLDS_SCHEMA)
        declare(resources, resource, held);
    else if (holds == HOLDS_LIST && held.kind == VALUE_LIST)
        for (size_t i = 0; i < held.len; i++)
            declare(resources, resource, held.items[i]);
    else if (holds == HOLDS_MAP && held.kind == VALUE_OBJECT)
        for (size_t i = 0; i < held.len; i++)
            declare(resources, resource, held.members[i].value);
}

void resource_declare_held(Resources *resources, Resource *resource, const char *keyword,
                           Value held) {
    const Keyword *found = keyword_find(slice_of(keyword), resource->dialect);
    if (found)
        declare_held(resources, resource, found->holds, held);
}

Schema *resource_schema(Resources *resources, Resource *parent, Value source) {
    Schema *schema = resource_known_schema(resources, source);
    if (schema || (source.kind != VALUE_OBJECT && source.kind != VALUE_BOOLEAN))
        return schema;
    schema = ARENA_NEW(resources->arena, Schema);
    resources->count++;
    schema->source = source;
    schema->resource = parent;
    if (source.kind == VALUE_BOOLEAN || !source.len)
        return schema;
    table_add(&resources->schemas, identity(&schema->source))->pointer = schema;
    schema->resource = declare_resource(resources, parent, source);
    declare_anchors(resources, schema);
    for (size_t i = 0; i < source.len; i++) {
        const Keyword *keyword = keyword_find(source.members[i].key, schema->resource->dialect);
        if (keyword)
            declare_held(resources, schema->resource, keyword->holds, source.members[i].value);
    }
    return schema;
}

// A link to a file keeps its own name, since its references are seen from where the link is.
static Slice real_path(Slice path, Arena *arena) {
    Slice directory = file_real_path(arena, file_join(arena, file_directory(path), SLICE(".")));
    return directory.len ? file_join(arena, directory, file_name(path)) : path;
}

Resources *resources_new(Arena *arena) {
    Resources *resources = ARENA_NEW(arena, Resources);
    resources->arena = arena;
    table_free_with(&resources->files, arena);
    table_free_with(&resources->schemas, arena);
    return resources;
}

static Resource *new_file(Arena *arena, Slice path, Slice real, Value root, Dialect inherited) {
    SchemaFile *file = ARENA_NEW(arena, SchemaFile);
    table_free_with(&file->ids, arena);
    table_free_with(&file->anchors, arena);
    *file = (SchemaFile){.path = path,
                         .root = root,
                         .has_components = dialect_of_openapi(root) == DIALECT_OPENAPI_3_1};
    Resource *resource = ARENA_NEW(arena, Resource);
    *resource = (Resource){
        .file = file,
        .root = root,
        .uri = uri_of_file(real, arena),
        .directory = file_directory(path),
        .dialect = dialect_of_file(root, inherited),
    };
    return resource;
}

Resource *resource_read(Resources *resources, Slice path, Dialect inherited, Error *error) {
    Slice real = real_path(path, resources->arena);
    Resource *first = owner_of(&resources->files, real);
    for (Resource *known = first; known; known = known->file->other)
        if (known->dialect == dialect_of_file(known->root, inherited))
            return known;
    Value root;
    return (inherited & DIALECTS_OPENAPI ? document_read_api_part
                                         : document_read)(path, resources->arena, &root, error)
               ? resource_adopt(resources, path, root, inherited)
               : NULL;
}

Resource *resource_adopt(Resources *resources, Slice path, Value root, Dialect inherited) {
    Slice real = real_path(path, resources->arena);
    Resource *first = owner_of(&resources->files, real);
    Resource *resource = new_file(resources->arena, path, real, root, inherited);
    if (first) {
        resource->file->other = first->file->other;
        first->file->other = resource;
    }
    claim(&resources->files, real, resource);
    declare(resources, resource, root);
    return resource;
}

// Most references are pointers, so a large document's schemas are searched for names only when one
// is asked for.
void resource_declare_components(Resources *resources, const Resource *resource) {
    SchemaFile *file = resource->file;
    if (!file->has_components)
        return;
    file->has_components = false;
    declare_held(resources, resource_known_schema(resources, file->root)->resource, HOLDS_MAP,
                 path_follow_pointer(file->root, SLICE("/components/schemas")));
}

Slice resource_path(const Resource *resource) {
    return resource->file->path;
}

Resource *resource_by_uri(const Resource *resource, Slice uri) {
    return owner_of(&resource->file->ids, uri);
}

Schema *resource_by_anchor(Resources *resources, const Resource *resource, Slice name) {
    return owner_of(&resource->file->anchors, anchor_key(resources, resource, name));
}

const Schema *resource_dynamic_anchor(const Resource *resource, Slice name) {
    for (const DynamicAnchor *anchor = resource->dynamic_anchors; anchor; anchor = anchor->next)
        if (slice_equal(anchor->name, name))
            return anchor->schema;
    return NULL;
}

// A copy of a value, as in a converted document, still points to what the original does.
static bool is_same_part(const Value *at, const Value *part) {
    return at == part || (part && part->len && at->kind == part->kind && at->len == part->len &&
                          at->text == part->text);
}

static bool write_pointer_to(Buffer *out, const Value *part, const Value *at, const Path *path) {
    if (is_same_part(at, part)) {
        path_write_pointer(out, path);
        return true;
    }
    for (size_t i = 0; at->kind == VALUE_LIST && i < at->len; i++)
        if (write_pointer_to(out, part, &at->items[i], &(Path){.parent = path, .index = i}))
            return true;
    for (size_t i = 0; at->kind == VALUE_OBJECT && i < at->len; i++)
        if (write_pointer_to(out, part, &at->members[i].value,
                             &(Path){.parent = path, .key = at->members[i].key}))
            return true;
    return false;
}

void resource_place_error(const Resource *resource, const Value *part, Error *error) {
    Buffer pointer = {0};
    error->file = resource->file->path;
    error->line = error->column = 0;
    if (++resource->file->error_count > MOST_PLACED_ERRORS)
        return;
    write_pointer_to(&pointer, part, &resource->file->root, NULL);
    error->line = document_line(error->file, buffer_slice(&pointer));
    buffer_free(&pointer);
}
