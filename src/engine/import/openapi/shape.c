#include "import/openapi/shape.h"

static bool is_null_type(Value type) {
    return value_equal(type, value_string(SLICE("null")));
}

static bool add_layers(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                       Error *error);

static bool add_choice(const OpenApiDocument *document, OpenApiPart choices, Shape *shape,
                       Error *error) {
    for (size_t i = 0; choices.value.kind == VALUE_LIST && i < choices.value.len; i++) {
        OpenApiPart choice = openapi_part_at(choices, i);
        if (is_null_type(openapi_part_field(choice, SLICE("type")).value))
            continue;
        shape->choice = (Slice){0};
        return add_layers(document, choice, shape, error);
    }
    return true;
}

static bool add_reference(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                          Error *error) {
    Value reference = openapi_part_field(schema, SLICE("$ref")).value;
    if (reference.kind != VALUE_STRING)
        return true;
    if (!shape->choice.len)
        shape->choice = value_text(reference);
    return openapi_document_resolve(document, &schema, error) &&
           add_layers(document, schema, shape, error);
}

static bool add_layers(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                       Error *error) {
    if (schema.value.kind != VALUE_OBJECT || shape->count == SHAPE_MAX_LAYERS)
        return true;
    for (size_t i = 0; i < shape->count; i++)
        if (shape->layers[i].value.members == schema.value.members)
            return true;
    shape->layers[shape->count++] = schema;
    bool added = add_reference(document, schema, shape, error);
    OpenApiPart all = openapi_part_field(schema, SLICE("allOf"));
    for (size_t i = 0; added && all.value.kind == VALUE_LIST && i < all.value.len; i++)
        added = add_layers(document, openapi_part_at(all, i), shape, error);
    return added &&
           add_choice(document, openapi_part_field(schema, SLICE("oneOf")), shape, error) &&
           add_choice(document, openapi_part_field(schema, SLICE("anyOf")), shape, error);
}

bool shape_read(const OpenApiDocument *document, OpenApiPart schema, Shape *shape, Error *error) {
    shape->count = 0;
    shape->choice = (Slice){0};
    return add_layers(document, schema, shape, error);
}

OpenApiPart shape_keyword(const Shape *shape, const char *name) {
    OpenApiPart found = {0};
    for (size_t i = 0; i < shape->count && !found.value.kind; i++)
        found = openapi_part_field(shape->layers[i], slice_of(name));
    return found;
}

Slice shape_type(const Shape *shape) {
    Value type = shape_keyword(shape, "type").value;
    if (type.kind == VALUE_LIST && type.len)
        type = type.items[type.len > 1 && is_null_type(type.items[0])];
    if (type.kind == VALUE_STRING)
        return value_text(type);
    if (shape_keyword(shape, "properties").value.kind)
        return SLICE("object");
    return shape_keyword(shape, "items").value.kind ? SLICE("array") : SLICE("");
}

bool shape_requires(const Shape *shape, Slice property) {
    for (size_t i = 0; i < shape->count; i++) {
        Value names = openapi_part_field(shape->layers[i], SLICE("required")).value;
        for (size_t j = 0; names.kind == VALUE_LIST && j < names.len; j++)
            if (value_equal(names.items[j], value_string(property)))
                return true;
    }
    return false;
}

bool shape_is_binary(const Shape *shape) {
    return value_equal(shape_keyword(shape, "format").value, value_string(SLICE("binary"))) ||
           (shape_keyword(shape, "contentMediaType").value.kind &&
            !shape_keyword(shape, "contentEncoding").value.kind);
}
