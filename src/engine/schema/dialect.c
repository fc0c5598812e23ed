#include "schema/dialect.h"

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
    return value_spelling(value_field(root, key, NULL));
}

Dialect dialect_of_openapi(Value root) {
    Slice version = text_at(root, SLICE("openapi"));
    if (!slice_is(slice_split(&version, '.'), "3") || !version.data)
        return DIALECT_UNSUPPORTED;
    Slice minor = slice_split(&version, '.');
    if (slice_is(minor, "0"))
        return DIALECT_OPENAPI_3_0;
    return slice_is(minor, "1") ? DIALECT_OPENAPI_3_1 : DIALECT_UNSUPPORTED;
}

Dialect dialect_of_file(Value root, Dialect inherited) {
    Dialect openapi = dialect_of_openapi(root);
    if (openapi)
        return dialect_named(text_at(root, SLICE("jsonSchemaDialect")), openapi);
    if (slice_is(text_at(root, SLICE("swagger")), "2.0"))
        return DIALECT_DRAFT_04;
    return dialect_named(text_at(root, SLICE("$schema")), inherited);
}

void dialect_write_names(Buffer *out) {
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        buffer_format(out, "%s%s", i ? ", " : "", dialects[i].name);
}
