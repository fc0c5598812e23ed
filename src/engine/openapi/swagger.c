#include "openapi/swagger.h"

#include "base/vector.h"

typedef VECTOR(Member) Members;
typedef VECTOR(Value) Values;

typedef struct {
    const OpenApiDocument *document;
    Arena *arena;
} Conversion;

// The first value of a key stays. An absent one is left out.
static void put_at(Members *members, Slice key, Value value) {
    for (size_t i = 0; i < members->count; i++)
        if (slice_equal(members->items[i].key, key))
            return;
    if (value.kind != VALUE_ABSENT)
        VECTOR_PUSH(members, (Member){key, value});
}

static void put(Members *members, const char *key, Value value) {
    put_at(members, slice_of(key), value);
}

static void put_rest(Members *members, Value object, const char *left_out) {
    for (size_t i = 0; object.kind == VALUE_OBJECT && i < object.len; i++)
        if (!slice_is_among(object.members[i].key, left_out))
            put_at(members, object.members[i].key, object.members[i].value);
}

static Value finish(const Conversion *conversion, Members *members) {
    Value object = value_object(conversion->arena, members->items, members->count);
    VECTOR_FREE(members);
    return object;
}

static Value object_of(const Conversion *conversion, const char *key, Value value) {
    return value_object(conversion->arena, &(Member){slice_of(key), value}, 1);
}

static Value word(const char *text) {
    return value_string(slice_of(text));
}

static Slice text_at(Value object, const char *key) {
    return value_text_or_empty(value_at(object, key));
}

static bool has_type(Value schema, const char *type) {
    return slice_is(text_at(schema, "type"), type);
}

static bool resolve(const Conversion *conversion, OpenApiPart *part) {
    return openapi_document_resolve(conversion->document, part, &(Error){0}) &&
           part->value.kind == VALUE_OBJECT;
}

// One from another file is declared there, so that its references are seen from that file.
static Value schema_of(const Conversion *conversion, OpenApiPart owner) {
    Value schema = value_at(owner.value, "schema");
    if (owner.resource != conversion->document->root.resource)
        resource_schema(conversion->document->resources, owner.resource, schema);
    return schema;
}

// The operation's `consumes` or `produces`, or else the document's. It may be empty.
static Value media_types(const Conversion *conversion, Value operation, const char *key) {
    Value types = value_at(operation, key);
    if (types.kind != VALUE_LIST)
        types = value_at(conversion->document->root.value, key);
    return types.kind == VALUE_LIST ? types : value_list(NULL, 0);
}

static Value content_of(const Conversion *conversion, Value types, const char *otherwise,
                        Value media) {
    Members content = {0};
    for (size_t i = 0; i < types.len; i++)
        if (slice_contains(value_text_or_empty(types.items[i]), SLICE("/")))
            put_at(&content, value_text(types.items[i]), media);
    if (!content.count)
        put(&content, otherwise, media);
    return finish(conversion, &content);
}

// A parameter outside the body, and a header, have their schema's keywords among their own.
static Value inline_schema(const Conversion *conversion, Value parameter) {
    Members schema = {0};
    if (has_type(parameter, "file")) {
        put(&schema, "type", word("string"));
        put(&schema, "format", word("binary"));
    }
    put(&schema, "example", value_at(parameter, "x-example"));
    put_rest(&schema, parameter, "name in required schema");
    put_rest(&schema, value_at(parameter, "schema"), "");
    return finish(conversion, &schema);
}

static void put_style(Members *members, Value parameter) {
    Slice format = text_at(parameter, "collectionFormat");
    if (!has_type(parameter, "array"))
        return;
    put(members, "explode", value_boolean(slice_is(format, "multi")));
    if (slice_is_among(format, "ssv pipes"))
        put(members, "style", word(slice_is(format, "ssv") ? "spaceDelimited" : "pipeDelimited"));
}

static Value convert_parameter(const Conversion *conversion, Value parameter) {
    Members members = {0};
    put(&members, "name", value_at(parameter, "name"));
    put(&members, "in", value_at(parameter, "in"));
    put(&members, "required", value_at(parameter, "required"));
    put(&members, "schema", inline_schema(conversion, parameter));
    put_style(&members, parameter);
    return finish(conversion, &members);
}

// What an operation's parameters come to.
typedef struct {
    Values parameters, required;
    Members fields, encodings; // of a form
    Value body;                // its schema
    bool has_file;
} Request;

static void add_field(const Conversion *conversion, Request *request, Value field) {
    Slice name = text_at(field, "name");
    size_t count = request->fields.count;
    put_at(&request->fields, name, inline_schema(conversion, field));
    if (request->fields.count == count)
        return;
    Members encoding = {0};
    put_style(&encoding, field);
    put_at(&request->encodings, name, finish(conversion, &encoding));
    if (value_equal(value_at(field, "required"), value_boolean(true)))
        VECTOR_PUSH(&request->required, value_string(name));
    request->has_file |= has_type(field, "file");
}

static void add_parameters(const Conversion *conversion, Request *request, OpenApiPart owner) {
    OpenApiPart list = openapi_part_field(owner, SLICE("parameters"));
    for (size_t i = 0; list.value.kind == VALUE_LIST && i < list.value.len; i++) {
        OpenApiPart parameter = openapi_part_at(list, i);
        if (!resolve(conversion, &parameter))
            VECTOR_PUSH(&request->parameters, list.value.items[i]);
        else if (slice_is(text_at(parameter.value, "in"), "formData"))
            add_field(conversion, request, parameter.value);
        else if (!slice_is(text_at(parameter.value, "in"), "body"))
            VECTOR_PUSH(&request->parameters, convert_parameter(conversion, parameter.value));
        else if (request->body.kind == VALUE_ABSENT)
            request->body = schema_of(conversion, parameter);
    }
}

static Value finish_list(const Conversion *conversion, Values *values) {
    Value list = value_list(ARENA_COPY_ARRAY(conversion->arena, values->items, values->count),
                            values->count);
    VECTOR_FREE(values);
    return list;
}

static Value form_content(const Conversion *conversion, Request *request, Value consumes) {
    const char *const multipart = "multipart/form-data";
    bool is_multipart =
        request->has_file ||
        (consumes.len && slice_is(value_text_or_empty(consumes.items[0]), multipart));
    Members schema = {0}, media = {0};
    put(&schema, "type", word("object"));
    put(&schema, "properties", finish(conversion, &request->fields));
    put(&schema, "required", finish_list(conversion, &request->required));
    put(&media, "schema", finish(conversion, &schema));
    put(&media, "encoding", finish(conversion, &request->encodings));
    return object_of(conversion, is_multipart ? multipart : "application/x-www-form-urlencoded",
                     finish(conversion, &media));
}

static void put_request(const Conversion *conversion, Members *members, OpenApiPart item,
                        OpenApiPart operation) {
    Request request = {0};
    add_parameters(conversion, &request, operation);
    add_parameters(conversion, &request, item);
    put(members, "parameters", finish_list(conversion, &request.parameters));
    Value consumes = media_types(conversion, operation.value, "consumes"), content = {0};
    if (request.fields.count)
        content = form_content(conversion, &request, consumes);
    else if (request.body.kind != VALUE_ABSENT)
        content = content_of(conversion, consumes, "application/json",
                             object_of(conversion, "schema", request.body));
    if (content.kind != VALUE_ABSENT)
        put(members, "requestBody", object_of(conversion, "content", content));
}

static Value convert_response(const Conversion *conversion, OpenApiPart written, Value produces) {
    OpenApiPart response = written;
    if (!resolve(conversion, &response))
        return written.value;
    Members members = {0}, headers = {0};
    Value declared = value_at(response.value, "headers"), schema = schema_of(conversion, response);
    for (size_t i = 0; declared.kind == VALUE_OBJECT && i < declared.len; i++)
        put_at(&headers, declared.members[i].key,
               convert_parameter(conversion, declared.members[i].value));
    put(&members, "headers", finish(conversion, &headers));
    if (schema.kind != VALUE_ABSENT)
        put(&members, "content",
            content_of(conversion, produces, "*/*", object_of(conversion, "schema", schema)));
    return finish(conversion, &members);
}

// A copy of an object, whose values the caller replaces.
static Member *copy_members(const Conversion *conversion, Value object) {
    return ARENA_COPY_ARRAY(conversion->arena, object.members, object.len);
}

static Value convert_operation(const Conversion *conversion, OpenApiPart item,
                               OpenApiPart written) {
    OpenApiPart operation = written;
    if (!resolve(conversion, &operation))
        return written.value;
    Members members = {0};
    put_request(conversion, &members, item, operation);
    OpenApiPart responses = openapi_part_field(operation, SLICE("responses"));
    if (resolve(conversion, &responses)) {
        Value produces = media_types(conversion, operation.value, "produces");
        Member *each = copy_members(conversion, responses.value);
        for (size_t i = 0; i < responses.value.len; i++)
            each[i].value = convert_response(conversion, openapi_part_at(responses, i), produces);
        put(&members, "responses", value_object(conversion->arena, each, responses.value.len));
    }
    put_rest(&members, operation.value, "");
    return finish(conversion, &members);
}

static void put_operations(const Conversion *conversion, Members *members, OpenApiPart item) {
    for (size_t i = 0; i < item.value.len; i++)
        if (openapi_method(item.value.members[i].key))
            put_at(members, item.value.members[i].key,
                   convert_operation(conversion, item, openapi_part_at(item, i)));
}

static Value convert_paths(const Conversion *conversion, OpenApiPart written) {
    OpenApiPart paths = written;
    if (!resolve(conversion, &paths))
        return written.value;
    Member *each = copy_members(conversion, paths.value);
    for (size_t i = 0; i < paths.value.len; i++) {
        OpenApiPart item = openapi_part_at(paths, i), target = item;
        if (!resolve(conversion, &target))
            continue;
        Members operations = {0};
        put_operations(conversion, &operations, item);
        if (target.place != item.place)
            put_operations(conversion, &operations, target);
        each[i].value = finish(conversion, &operations);
    }
    return value_object(conversion->arena, each, paths.value.len);
}

static Value convert_servers(const Conversion *conversion, Value root) {
    Value schemes = value_at(root, "schemes");
    bool has_http = false, has_https = false;
    for (size_t i = 0; i < value_child_count(schemes); i++) {
        has_http |= value_equal(value_child(schemes, i), word("http"));
        has_https |= value_equal(value_child(schemes, i), word("https"));
    }
    Slice host = text_at(root, "host"), base = text_at(root, "basePath");
    const char *scheme = has_http && !has_https ? "http://" : "https://";
    Slice url =
        arena_format(conversion->arena, "%s%.*s%s%.*s", host.len ? scheme : "", SLICE_ARG(host),
                     slice_starts_with(base, SLICE("/")) ? "" : "/", SLICE_ARG(base));
    Value server = object_of(conversion, "url", value_string(url));
    return value_list(arena_duplicate(conversion->arena, &server, sizeof server), 1);
}

static Value convert_security(const Conversion *conversion, Value definitions) {
    Members schemes = {0};
    for (size_t i = 0; definitions.kind == VALUE_OBJECT && i < definitions.len; i++) {
        Value scheme = definitions.members[i].value;
        put_at(&schemes, definitions.members[i].key,
               has_type(scheme, "basic") ? object_of(conversion, "scheme", word("basic")) : scheme);
    }
    return object_of(conversion, "securitySchemes", finish(conversion, &schemes));
}

Value swagger_convert(const OpenApiDocument *document) {
    const Conversion conversion = {document, document->resources->arena};
    const Value root = document->root.value;
    Members members = {0};
    put(&members, "servers", convert_servers(&conversion, root));
    put(&members, "paths",
        convert_paths(&conversion, openapi_part_field(document->root, SLICE("paths"))));
    put(&members, "components",
        convert_security(&conversion, value_at(root, "securityDefinitions")));
    put_rest(&members, root, "");
    return finish(&conversion, &members);
}
