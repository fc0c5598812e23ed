#include "openapi/expectation.h"

#include "openapi/media_range.h"
#include "schema/compiler.h"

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
