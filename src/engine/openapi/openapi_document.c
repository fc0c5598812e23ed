#include "openapi/openapi_document.h"

#include "base/vector.h"
#include "openapi/swagger.h"
#include "schema/compiled.h"
#include "schema/reference.h"
#include "value/value.h"

enum { MAX_CHAINED_REFERENCES = 64 };

OpenApiPart openapi_part_field(OpenApiPart object, Slice key) {
    const Member *member =
        object.value.kind == VALUE_OBJECT ? object_find(object.value, key) : NULL;
    return member ? (OpenApiPart){member->value, object.resource, &member->value}
                  : (OpenApiPart){{0}, object.resource, object.place};
}

OpenApiPart openapi_part_at(OpenApiPart collection, size_t index) {
    const Value *place = collection.value.kind == VALUE_LIST
                             ? &collection.value.items[index]
                             : &collection.value.members[index].value;
    return (OpenApiPart){*place, collection.resource, place};
}

bool openapi_document_fail(const OpenApiDocument *document, OpenApiPart part, Error *error,
                           const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = (Error){.message = arena_vformat(document->resources->arena, format, arguments)};
    va_end(arguments);
    resource_place_error(part.resource, part.place, error);
    return false;
}

bool openapi_document_expect(const OpenApiDocument *document, OpenApiPart part, ValueKind kind,
                             const char *name, Error *error) {
    Arena *arena = document->resources->arena;
    return part.value.kind == kind || part.value.kind == VALUE_ABSENT ||
           openapi_document_fail(document, part, error, "%s must be %s, not %s", name,
                                 type_set_words_of(value_of_kind(kind), arena),
                                 type_set_words_of(part.value, arena));
}

static bool refuse_kind(const OpenApiDocument *document, Error *error) {
    OpenApiPart swagger = openapi_part_field(document->root, SLICE("swagger"));
    OpenApiPart version = openapi_part_field(document->root, SLICE("openapi"));
    if (swagger.value.kind != VALUE_ABSENT)
        return openapi_document_fail(
            document, swagger, error,
            "of Swagger, vero reads only 2.0; export the document as that, or as OpenAPI 3");
    if (value_has_text(version.value))
        return openapi_document_fail(
            document, version, error,
            "this is OpenAPI %.*s, and vero reads 3.0 and 3.1; export it as one of those",
            SLICE_ARG(value_text(version.value)));
    return openapi_document_fail(
        document, version, error,
        "this is not an OpenAPI document: it has no version under the key \"openapi\"");
}

static bool open_root(Resources *resources, Resource *resource, OpenApiDocument *document,
                      Error *error) {
    *document = (OpenApiDocument){
        resources, {resource->root, resource, NULL}, dialect_of_openapi(resource->root)};
    if (!document->version)
        return refuse_kind(document, error);
    if (value_at(resource->root, "openapi").kind == VALUE_ABSENT)
        document->root.value = swagger_convert(document);
    return true;
}

bool openapi_document_adopt(Slice path, Value root, Arena *arena, OpenApiDocument *document,
                            Error *error) {
    Resources *resources = resources_new(arena);
    Resource *resource = resource_adopt(resources, arena_copy(arena, path), root, DIALECT_2020_12);
    return open_root(resources, resource, document, error);
}

bool openapi_document_read(Slice path, Arena *arena, OpenApiDocument *document, Error *error) {
    Resources *resources = resources_new(arena);
    Resource *resource = resource_read(resources, arena_copy(arena, path), DIALECT_2020_12, error);
    return resource && open_root(resources, resource, document, error);
}

static bool follow(const OpenApiDocument *document, OpenApiPart reference, OpenApiPart *part,
                   Error *error) {
    if (reference.value.kind != VALUE_STRING)
        return openapi_document_fail(document, reference, error, "\"$ref\" takes a string%s",
                                     reference.value.kind == VALUE_NIL ? " (quote a # in YAML)"
                                                                       : "");
    Resource *resource = reference.resource;
    Value target =
        reference_follow_value(document->resources, &resource, value_text(reference.value), error);
    if (target.kind == VALUE_ABSENT)
        return !error->line &&
               openapi_document_fail(document, reference, error, "broken \"$ref\": %.*s",
                                     SLICE_ARG(error->message));
    bool has_members = target.kind == VALUE_OBJECT && target.len;
    *part = (OpenApiPart){target, resource, has_members ? &target.members[0].value : NULL};
    return true;
}

bool openapi_document_resolve(const OpenApiDocument *document, OpenApiPart *part, Error *error) {
    for (size_t followed = 0;; followed++) {
        OpenApiPart reference = openapi_part_field(*part, SLICE("$ref"));
        if (reference.value.kind == VALUE_ABSENT)
            return true;
        if (followed == MAX_CHAINED_REFERENCES)
            return openapi_document_fail(document, reference, error,
                                         "this \"$ref\" leads only to other references");
        // A converted part may hold a schema from another file.
        const Schema *schema = resource_known_schema(document->resources, part->value);
        if (schema)
            reference.resource = schema->resource;
        if (!follow(document, reference, part, error))
            return false;
    }
}

const char *openapi_method(Slice key) {
    static const char *const methods[] = {"GET",     "PUT",  "POST",  "DELETE",
                                          "OPTIONS", "HEAD", "PATCH", "TRACE"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (slice_is_caseless(key, methods[i]))
            return methods[i];
    return NULL;
}

Slice openapi_server_url(Value server, Arena *arena) {
    Value url = value_at(server, "url");
    Value variables = value_at(server, "variables");
    Buffer out = {0};
    for (Slice rest = url.kind == VALUE_STRING ? value_text(url) : SLICE(""); rest.len;) {
        buffer_append(&out, slice_split(&rest, '{'));
        if (!rest.data)
            break;
        Slice name = slice_split(&rest, '}');
        Value value = value_field(value_field(variables, name, NULL), SLICE("default"), NULL);
        if (value_has_text(value))
            buffer_append(&out, value_text(value));
        else
            buffer_format(&out, "{%.*s}", SLICE_ARG(name));
    }
    return buffer_finish(&out, arena);
}

enum { MAX_URLS = 1000, MAX_VARIABLES = 32 };

typedef struct {
    Arena *arena;
    Value variables;
    VECTOR(Slice) paths;
    size_t urls; // of the server being read
} Expansion;

// Where the path starts, or SLICE_NOT_FOUND for a URL that ends with its host.
static size_t path_start(Slice url) {
    size_t slashes = slice_find(url, SLICE("//"));
    bool has_host = slashes == 0 || (slashes != SLICE_NOT_FOUND && url.data[slashes - 1] == ':');
    if (!has_host)
        return 0;
    size_t slash = slice_find(slice_skip(url, slashes + 2), SLICE("/"));
    return slash == SLICE_NOT_FOUND ? slash : slashes + 2 + slash;
}

static void add_url(Expansion *expansion, Slice url) {
    Slice path = slice_skip(url, path_start(url));
    if (slice_is(path, ".") || slice_starts_with(path, SLICE("./")))
        path = slice_skip(path, 1);
    while (slice_ends_with(path, SLICE("/")))
        path.len--;
    if (path.len && path.data[0] != '/')
        path = arena_format(expansion->arena, "/%.*s", SLICE_ARG(path));
    expansion->urls++;
    for (size_t i = 0; i < expansion->paths.count; i++)
        if (slice_equal(expansion->paths.items[i], path))
            return;
    VECTOR_PUSH(&expansion->paths, path);
}

static Slice joined(Slice head, Slice tail, Arena *arena) {
    return arena_format(arena, "%.*s%.*s", SLICE_ARG(head), SLICE_ARG(tail));
}

static void expand(Expansion *expansion, Slice done, Slice rest, size_t depth) {
    Arena *arena = expansion->arena;
    if (depth > MAX_VARIABLES)
        expansion->urls = MAX_URLS + 1;
    if (expansion->urls > MAX_URLS)
        return;
    done = rest.data ? joined(done, slice_split(&rest, '{'), arena) : done;
    if (!rest.data) {
        add_url(expansion, done);
        return;
    }
    Value variable = value_field(expansion->variables, slice_split(&rest, '}'), NULL);
    Value choices = value_at(variable, "enum");
    bool in_path = done.len && path_start(done) != SLICE_NOT_FOUND;
    if (variable.kind != VALUE_ABSENT || !in_path)
        expand(expansion, joined(done, value_text_or_empty(value_at(variable, "default")), arena),
               rest, depth + 1);
    for (size_t i = 0; choices.kind == VALUE_LIST && i < choices.len; i++)
        if (in_path || slice_contains(value_text_or_empty(choices.items[i]), SLICE("/")))
            expand(expansion, joined(done, value_text_or_empty(choices.items[i]), arena), rest,
                   depth + 1);
    if (in_path && choices.kind != VALUE_LIST)
        expand(expansion, joined(done, SLICE("{}"), arena), rest, depth + 1);
}

static bool read_server(const OpenApiDocument *document, OpenApiPart server, Expansion *expansion,
                        Error *error) {
    Value url = value_at(server.value, "url");
    if (url.kind != VALUE_STRING)
        return openapi_document_fail(document, server, error, "a server needs a \"url\"");
    expansion->variables = value_at(server.value, "variables");
    expansion->urls = 0;
    expand(expansion, SLICE(""), value_text(url), 0);
    return (expansion->urls <= MAX_URLS && expansion->paths.count <= MAX_URLS) ||
           openapi_document_fail(
               document, server, error,
               "the servers are over the limit of %d paths, or of %d variables in a URL", MAX_URLS,
               MAX_VARIABLES);
}

bool server_paths_read(const OpenApiDocument *document, OpenApiPart owner, ServerPaths *paths,
                       Error *error) {
    OpenApiPart servers = openapi_part_field(owner, SLICE("servers"));
    Expansion expansion = {.arena = document->resources->arena};
    bool is_read = openapi_document_expect(document, servers, VALUE_LIST, "\"servers\"", error);
    for (size_t i = 0; is_read && i < servers.value.len; i++)
        is_read = read_server(document, openapi_part_at(servers, i), &expansion, error);
    if (expansion.paths.count)
        *paths = (ServerPaths){
            ARENA_COPY_ARRAY(expansion.arena, expansion.paths.items, expansion.paths.count),
            expansion.paths.count};
    VECTOR_FREE(&expansion.paths);
    return is_read;
}
