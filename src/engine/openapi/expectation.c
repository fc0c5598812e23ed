#include "openapi/expectation.h"

#include "openapi/media_range.h"
#include "schema/compiler.h"

enum { MAX_FOLLOWED = 16 };

static bool read_headers(const OpenApiDocument *document, OpenApiPart headers,
                         Expectation *expectation, Error *error) {
    if (!openapi_document_expect(document, headers, VALUE_OBJECT, "\"headers\"", error))
        return false;
    Slice *names = ARENA_ARRAY(document->resources->arena, Slice, headers.value.len);
    expectation->required_headers = names;
    for (size_t i = 0; i < headers.value.len; i++) {
        OpenApiPart header = openapi_part_at(headers, i);
        if (!openapi_document_resolve(document, &header, error))
            return false;
        OpenApiPart required = openapi_part_field(header, SLICE("required"));
        if (!openapi_document_expect(document, required, VALUE_BOOLEAN, "\"required\"", error))
            return false;
        Slice name = headers.value.members[i].key;
        if (required.value.kind == VALUE_BOOLEAN && required.value.boolean &&
            !slice_is_caseless(name, "Content-Type"))
            names[expectation->header_count++] = name;
    }
    return true;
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
    expectation->media_count = content.value.len;
    for (size_t i = 0; i < content.value.len; i++) {
        OpenApiPart part = openapi_part_at(content, i);
        media[i].range = content.value.members[i].key;
        if (!slice_contains(media[i].range, SLICE("/")))
            return openapi_document_fail(document, part, error,
                                         "\"%.*s\" is not a media type, such as application/json",
                                         SLICE_ARG(media[i].range));
        if (!openapi_document_expect(document, part, VALUE_OBJECT, "a media type", error) ||
            !read_schema(document, part, &media[i].schema, error))
            return false;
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

bool expectation_describes_text(const Media *media) {
    TypeSet types = TYPE_SET_ALL;
    const Schema *schema = media->schema;
    for (size_t i = 0; schema && i < MAX_FOLLOWED; i++, schema = schema->combination.reference)
        types &= schema->types;
    return types & TYPE_SET_STRING && types != TYPE_SET_ALL;
}
