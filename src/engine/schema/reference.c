#include "schema/reference.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "schema/keyword.h"
#include "value/path.h"

#include <uriparser/Uri.h>

// The URIs that name schemas, without their fragments. Results are in the arena.

// liburiparser recurses on each character.
enum { MAX_REFERENCE = 4096 };

Slice uri_of_file(Slice path, Arena *arena) {
    char *uri = arena_alloc(arena, sizeof "file://" + 3 * path.len);
    uriUnixFilenameToUriStringA(path.data, uri);
    return slice_of(uri);
}

static bool parse(Slice text, UriUriA *uri) {
    return text.len <= MAX_REFERENCE &&
           uriParseSingleUriExA(uri, text.data, text.data + text.len, NULL) == URI_SUCCESS;
}

static bool write_normalised(UriUriA *uri, Arena *arena, Slice *text) {
    int length = 0;
    if (uriNormalizeSyntaxA(uri) != URI_SUCCESS ||
        uriToStringCharsRequiredA(uri, &length) != URI_SUCCESS)
        return false;
    char *bytes = arena_alloc(arena, (size_t)length + 1);
    *text = (Slice){bytes, (size_t)length};
    return uriToStringA(bytes, uri, length + 1, NULL) == URI_SUCCESS;
}

bool uri_resolve(Slice base, Slice reference, Arena *arena, Slice *uri) {
    UriUriA from = {0}, relative = {0}, resolved = {0};
    bool done = parse(base, &from) && parse(reference, &relative) &&
                uriAddBaseUriA(&resolved, &relative, &from) == URI_SUCCESS &&
                write_normalised(&resolved, arena, uri);
    uriFreeUriMembersA(&resolved);
    uriFreeUriMembersA(&relative);
    uriFreeUriMembersA(&from);
    return done;
}

bool uri_to_path(Slice reference, Arena *arena, Slice *path) {
    if (slice_starts_with(reference, SLICE("file:///")))
        reference = slice_skip(reference, strlen("file://"));
    else if (slice_starts_with(reference, SLICE("//")) ||
             slice_find(reference, SLICE(":")) < slice_find(reference, SLICE("/")))
        return false;
    *path = uri_decode(reference, arena);
    return true;
}

Slice uri_decode(Slice text, Arena *arena) {
    return slice_contains(text, SLICE("%")) ? encoding_decode_percent(text, SPACE_AS_PERCENT, arena)
                                            : text;
}

// What a `$ref` finds: a file or an `$id`, and then a JSON Pointer or an anchor.

static Resource *read_named(Resources *resources, Slice path, Dialect inherited, const char *noun,
                            Error *error) {
    Resource *resource = resource_read(resources, path, inherited, error);
    if (!resource && !error->line)
        error_set(error, resources->arena, "cannot read %s%.*s: %.*s", noun, SLICE_ARG(path),
                  SLICE_ARG(error->message));
    return resource;
}

static void report_missing(Resources *resources, const Resource *resource, Slice pointer,
                           Value parent, Slice key, Error *error) {
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; parent.kind == VALUE_OBJECT && i < parent.len; i++)
        suggestion_offer(&suggestion, parent.members[i].key);
    error_set(error, resources->arena, "%.*s has nothing at #%.*s%s",
              SLICE_ARG(resource_path(resource)), SLICE_ARG(pointer),
              suggestion_words(&suggestion, resources->arena));
}

// Goes one step at a time, because each may enter another resource.
static Value follow_pointer(Resources *resources, Resource **resource, Slice pointer,
                            Error *error) {
    Value part = (*resource)->root;
    for (Slice rest = pointer.len ? slice_skip(pointer, 1) : (Slice){0}; rest.data;) {
        Slice key = slice_split(&rest, '/');
        Value next = path_follow_pointer(part, (Slice){key.data - 1, key.len + 1});
        if (next.kind == VALUE_ABSENT) {
            report_missing(resources, *resource, pointer, part, key, error);
            return next;
        }
        part = next;
        const Schema *passed = resource_known_schema(resources, part);
        if (passed)
            *resource = passed->resource;
    }
    return part;
}

static Schema *find_by_pointer(Resources *resources, Resource *resource, Slice pointer,
                               Error *error) {
    Value part = follow_pointer(resources, &resource, pointer, error);
    Schema *schema = resource_schema(resources, resource, part);
    if (!schema && part.kind != VALUE_ABSENT)
        error_set(error, resources->arena, "%.*s%s%.*s is %s, not a schema",
                  SLICE_ARG(resource_path(resource)), pointer.len ? "#" : "", SLICE_ARG(pointer),
                  type_set_words_of(part, resources->arena));
    return schema;
}

static bool is_pointer(Slice fragment) {
    return !fragment.len || fragment.data[0] == '/';
}

static Schema *find_by_anchor(Resources *resources, Resource *resource, Slice name, Error *error) {
    resource_declare_components(resources, resource);
    Schema *schema = resource_by_anchor(resources, resource, name);
    if (!schema)
        error_set(error, resources->arena,
                  "%.*s has no anchor \"%.*s\"; a JSON Pointer starts with #/",
                  SLICE_ARG(resource_path(resource)), SLICE_ARG(name));
    return schema;
}

static Schema *find_part(Resources *resources, Resource *resource, Slice fragment, Error *error) {
    fragment = uri_decode(fragment, resources->arena);
    return is_pointer(fragment) ? find_by_pointer(resources, resource, fragment, error)
                                : find_by_anchor(resources, resource, fragment, error);
}

Schema *reference_open(Resources *resources, Slice path, Slice fragment, Error *error) {
    Resource *resource = read_named(resources, path, DIALECT_2020_12, "the schema ", error);
    return resource ? find_part(resources, resource, fragment, error) : NULL;
}

// What the part of a reference before its fragment names.
static Resource *find_resource(Resources *resources, Resource *from, Slice name, const char *noun,
                               Error *error) {
    Arena *arena = resources->arena;
    Slice uri, path;
    if (!name.len)
        return from;
    resource_declare_components(resources, from);
    Resource *resource =
        uri_resolve(from->uri, name, arena, &uri) ? resource_by_uri(from, uri) : NULL;
    if (resource)
        return resource;
    if (uri_to_path(name, arena, &path))
        return read_named(resources, file_join(arena, from->directory, path), from->dialect, noun,
                          error);
    error_set(error, arena,
              "%.*s is not a local file, and schemas are never fetched; save a copy and refer to "
              "its path",
              SLICE_ARG(name));
    return NULL;
}

Schema *reference_follow(Resources *resources, Resource *from, Slice reference, Error *error) {
    Slice name = slice_split(&reference, '#');
    Resource *resource = find_resource(resources, from, name, "the schema ", error);
    return resource ? find_part(resources, resource, reference, error) : NULL;
}

Value reference_follow_value(Resources *resources, Resource **resource, Slice reference,
                             Error *error) {
    Resource *found = find_resource(resources, *resource, slice_split(&reference, '#'), "", error);
    if (!found)
        return (Value){0};
    *resource = found;
    Slice fragment = uri_decode(reference, resources->arena);
    if (is_pointer(fragment))
        return follow_pointer(resources, resource, fragment, error);
    const Schema *schema = find_by_anchor(resources, found, fragment, error);
    return schema ? schema->source : (Value){0};
}
