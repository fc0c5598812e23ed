#include "openapi/expectation.h"

#include "base/vector.h"
#include "schema/compiled.h"
#include "schema/compiler.h"
#include "value/json.h"

// How well a key of `content` describes a Content-Type.

enum { FITS_NOT, FITS_ANY, FITS_TYPE, FITS_SUFFIX, FITS_EXACTLY };
enum { PARAMETERS_DIFFER, PARAMETERS_NONE, PARAMETERS_AGREE, PARAMETER_RANKS };

static unsigned rank_type(Slice range, Slice subtype) {
    if (slice_equal_caseless(range, subtype))
        return FITS_EXACTLY;
    if (slice_is(range, "*/*"))
        return FITS_ANY;
    if (!range.len || !subtype.len ||
        !slice_equal_caseless(slice_split(&range, '/'), slice_split(&subtype, '/')) ||
        !slice_starts_with(range, SLICE("*")))
        return FITS_NOT;
    Slice suffix = slice_skip(range, 1);
    if (!suffix.len)
        return FITS_TYPE;
    bool has_suffix = subtype.len > suffix.len && slice_ends_with_caseless(subtype, suffix);
    return has_suffix ? FITS_SUFFIX : FITS_NOT;
}

static Slice unquoted(Slice value) {
    value = slice_trim(value);
    return value.len >= 2 && value.data[0] == '"' ? (Slice){value.data + 1, value.len - 2} : value;
}

static bool has_parameter(Slice parameters, Slice wanted) {
    Slice name = slice_trim(slice_split(&wanted, '='));
    while (parameters.len) {
        Slice value = slice_split(&parameters, ';');
        if (slice_equal_caseless(slice_trim(slice_split(&value, '=')), name))
            return slice_equal_caseless(unquoted(value), unquoted(wanted));
    }
    return false;
}

static unsigned rank_parameters(Slice wanted, Slice given) {
    if (!wanted.len)
        return PARAMETERS_NONE;
    while (wanted.len)
        if (!has_parameter(given, slice_split(&wanted, ';')))
            return PARAMETERS_DIFFER;
    return PARAMETERS_AGREE;
}

unsigned media_range_rank(Slice range, Slice content_type) {
    Slice declared = slice_trim(slice_split(&range, ';'));
    unsigned rank = rank_type(declared, slice_trim(slice_split(&content_type, ';')));
    return rank ? rank * PARAMETER_RANKS + rank_parameters(range, content_type) : 0;
}

static bool read_schema(const OpenApiDocument *document, OpenApiPart media, const Schema **compiled,
                        Error *error) {
    if (openapi_part_field(media, SLICE("$ref")).value.kind != VALUE_ABSENT)
        return openapi_document_fail(document, media, error,
                                     "a media type cannot be a \"$ref\"; put it under \"schema\"");
    OpenApiPart part = openapi_part_field(media, SLICE("schema"));
    Schema *schema = resource_schema(document->resources, part.resource, part.value);
    *compiled = schema;
    return schema ? compiler_run(document->resources, schema, error)
                  : openapi_document_expect(document, part, VALUE_OBJECT, "\"schema\"", error);
}

static bool read_content(const OpenApiDocument *document, OpenApiPart content,
                         Expectation *expectation, Error *error) {
    if (!openapi_document_expect(document, content, VALUE_OBJECT, "\"content\"", error))
        return false;
    Media *media = ARENA_ARRAY(document->resources->arena, Media, content.value.len);
    expectation->media = media;
    for (size_t i = 0; i < content.value.len; i++) {
        OpenApiPart part = openapi_part_at(content, i);
        Slice range = content.value.members[i].key;
        // No response has such a type, so it matters only where it leaves nothing to check.
        if (!slice_contains(range, SLICE("/")))
            continue;
        Media *added = &media[expectation->media_count++];
        added->range = range;
        if (!openapi_document_expect(document, part, VALUE_OBJECT, "a media type", error) ||
            !read_schema(document, part, &added->schema, error))
            return false;
    }
    if (content.value.len && !expectation->media_count)
        return openapi_document_fail(document, openapi_part_at(content, 0), error,
                                     "\"%.*s\" is not a media type, such as application/json",
                                     SLICE_ARG(content.value.members[0].key));
    return true;
}

static bool read_flag(const OpenApiDocument *document, OpenApiPart header, const char *key,
                      bool *flag, Error *error) {
    OpenApiPart part = openapi_part_field(header, slice_of(key));
    *flag = part.value.kind == VALUE_BOOLEAN && part.value.boolean;
    const char *name = arena_format(document->resources->arena, "\"%s\"", key).data;
    return openapi_document_expect(document, part, VALUE_BOOLEAN, name, error);
}

static bool read_header(const OpenApiDocument *document, OpenApiPart part, DeclaredHeader *header,
                        Error *error) {
    Expectation content = {0};
    if (!openapi_document_resolve(document, &part, error) ||
        !read_flag(document, part, "required", &header->is_required, error) ||
        !read_flag(document, part, "explode", &header->explodes, error) ||
        !read_schema(document, part, &header->schema, error) ||
        !read_content(document, openapi_part_field(part, SLICE("content")), &content, error))
        return false;
    if (content.media_count) {
        header->schema = content.media->schema;
        header->is_json = slice_contains(content.media->range, SLICE("json"));
    }
    return true;
}

static bool read_headers(const OpenApiDocument *document, OpenApiPart headers,
                         Expectation *expectation, Error *error) {
    if (!openapi_document_expect(document, headers, VALUE_OBJECT, "\"headers\"", error))
        return false;
    DeclaredHeader *declared =
        ARENA_ARRAY(document->resources->arena, DeclaredHeader, headers.value.len);
    expectation->headers = declared;
    for (size_t i = 0; i < headers.value.len; i++) {
        DeclaredHeader header = {.name = headers.value.members[i].key};
        if (!read_header(document, openapi_part_at(headers, i), &header, error))
            return false;
        if (!slice_is_caseless(header.name, "Content-Type"))
            declared[expectation->header_count++] = header;
    }
    return true;
}

bool expectation_read(const OpenApiDocument *document, OpenApiPart response,
                      Expectation *expectation, Error *error) {
    *expectation = (Expectation){0};
    if (!openapi_document_resolve(document, &response, error) ||
        !openapi_document_expect(document, response, VALUE_OBJECT, "a response", error))
        return false;
    OpenApiPart misplaced = openapi_part_field(response, SLICE("schema"));
    if (misplaced.value.kind != VALUE_ABSENT)
        return openapi_document_fail(
            document, misplaced, error,
            "a response's \"schema\" goes under \"content\" and a media type");
    return read_headers(document, openapi_part_field(response, SLICE("headers")), expectation,
                        error) &&
           read_content(document, openapi_part_field(response, SLICE("content")), expectation,
                        error);
}

const Media *expectation_find_media(const Expectation *expectation, Slice content_type) {
    const Media *best = NULL;
    unsigned best_rank = 0;
    for (uint32_t i = 0; i < expectation->media_count; i++) {
        unsigned rank = media_range_rank(expectation->media[i].range, content_type);
        if (rank > best_rank) {
            best = &expectation->media[i];
            best_rank = rank;
        }
    }
    return best;
}

// The text of a response header as the value that its schema is about.

enum { MAX_FOLLOWED = 16 };

// Where a schema speaks both of strings and of what the text spells, either reading may meet it.
static Value read_scalar(const Schema *schema, Slice text, Arena *arena) {
    const Value string = value_string(text);
    Value parsed;
    Error error;
    if (!schema || !json_parse(text, arena, &parsed, &error) ||
        (parsed.kind != VALUE_NUMBER && parsed.kind != VALUE_BOOLEAN))
        return string;
    bool is_string = schema_describes(schema, VALUE_STRING) &&
                     schema_validate(schema, string, arena, NULL) == SCHEMA_VALID;
    return is_string || !schema_describes(schema, parsed.kind) ? string : parsed;
}

// That of a property, or of the items where the key has no data. NULL if there is none.
static const Schema *part_schema(const Schema *schema, Slice key) {
    for (size_t depth = 0; schema && depth < MAX_FOLLOWED; depth++) {
        const Properties *properties = &schema->object.properties;
        for (size_t i = 0; key.data && i < properties->count; i++)
            if (slice_equal(properties->items[i].key, key))
                return properties->items[i].schema;
        const Schema *rest = key.data ? schema->object.additional : schema->list.items;
        if (rest)
            return rest;
        const Combination *combination = &schema->combination;
        schema = combination->all.count ? combination->all.items[0] : combination->reference;
    }
    return NULL;
}

static Value read_list(const DeclaredHeader *header, Slice text, Arena *arena) {
    const Schema *schema = part_schema(header->schema, (Slice){0});
    VECTOR(Value) items = {0};
    while (text.len)
        VECTOR_PUSH(&items, read_scalar(schema, slice_trim(slice_split(&text, ',')), arena));
    Value list = value_list(ARENA_COPY_ARRAY(arena, items.items, items.count), items.count);
    VECTOR_FREE(&items);
    return list;
}

// "a=1,b=2" with `explode`, and else "a,1,b,2".
static Value read_object(const DeclaredHeader *header, Slice text, Arena *arena) {
    VECTOR(Member) members = {0};
    Table keys = {0};
    bool is_sound = true;
    for (Slice rest = text; is_sound && rest.len;) {
        Slice key = slice_trim(slice_split(&rest, header->explodes ? '=' : ','));
        is_sound = rest.data && !table_find(&keys, key);
        if (!is_sound)
            break;
        table_add(&keys, key);
        Slice value = slice_trim(slice_split(&rest, ','));
        VECTOR_PUSH(&members,
                    (Member){key, read_scalar(part_schema(header->schema, key), value, arena)});
    }
    Value object =
        is_sound ? value_object(arena, members.items, members.count) : value_string(text);
    table_free(&keys);
    VECTOR_FREE(&members);
    return object;
}

bool header_value_is_collection(const DeclaredHeader *header) {
    return !header->is_json && !schema_describes(header->schema, VALUE_STRING) &&
           (schema_describes(header->schema, VALUE_LIST) ||
            schema_describes(header->schema, VALUE_OBJECT));
}

Value header_value_read(const DeclaredHeader *header, Slice text, Arena *arena) {
    Value tree;
    Error error;
    if (header->is_json)
        return json_parse(text, arena, &tree, &error) ? tree : value_string(text);
    if (!header_value_is_collection(header))
        return read_scalar(header->schema, text, arena);
    return schema_describes(header->schema, VALUE_LIST) ? read_list(header, text, arena)
                                                        : read_object(header, text, arena);
}
