#include "openapi/openapi_document.h"

#include "schema/resolver.h"
#include "schema/type_set.h"
#include "value/object.h"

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
            "this is Swagger 2.0, and vero reads OpenAPI 3.0 and 3.1; convert it first, for "
            "example with swagger2openapi");
    if (value_is_spelt(version.value))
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
    return document->version || refuse_kind(document, error);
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
        resolver_follow_value(document->resources, &resource, value_text(reference.value), error);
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
        if (value_is_spelt(value))
            buffer_append(&out, value_text(value));
        else
            buffer_format(&out, "{%.*s}", SLICE_ARG(name));
    }
    return buffer_finish(&out, arena);
}
