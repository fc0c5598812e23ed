#include "schema/slip.h"

#include "schema/keyword.h"

static bool only_annotates(Slice key) {
    return slice_starts_with(key, SLICE("x-")) ||
           slice_is_among(key, "$comment $vocabulary title description default example examples "
                               "xml deprecated readOnly externalDocs discriminator "
                               "contentEncoding contentMediaType contentSchema");
}

bool slip_check_key(Compiler *compiler, const Member *member) {
    // An API's description is often another team's, and must load as it is.
    if (compiler->schema->resource->dialect & DIALECTS_OPENAPI || only_annotates(member->key) ||
        keyword_find(member->key, (Dialect)DIALECTS_ALL))
        return true;
    Suggestion near = keyword_nearest(member->key, compiler->schema->resource->dialect);
    return near.best.len == 0 || near.distance > 1 ||
           compiler_fail(compiler, &member->value,
                         "\"%.*s\" is no keyword, and would check nothing%s If it is your own, "
                         "start it with x-",
                         SLICE_ARG(member->key), suggestion_words(&near, compiler->arena));
}

// `id` is a keyword of draft-04, and a key of most sample bodies.
static bool is_rule(Slice key) {
    return keyword_find(key, (Dialect)DIALECTS_ALL) && !slice_is_among(key, "id definitions") &&
           (key.data[0] != '$' || slice_is_among(key, "$ref $dynamicRef"));
}

bool slip_check_target(const Schema *schema, Arena *arena, Error *error) {
    const Member *stray = NULL;
    for (size_t i = 0; schema->source.kind == VALUE_OBJECT && i < schema->source.len; i++) {
        const Member *member = &schema->source.members[i];
        if (is_rule(member->key))
            return true;
        bool is_heading = slice_is_among(member->key, "$schema $id");
        if (!stray && !is_heading && !only_annotates(member->key))
            stray = member;
    }
    if (!stray)
        return true;
    error_set(error, arena,
              "any value would match this: it has \"%.*s\", and no rule such as "
              "\"type\"; name a "
              "schema in it after a #, as in \"api.yaml#/components/schemas/User\"",
              SLICE_ARG(stray->key));
    resource_place_error(schema->resource, &stray->value, error);
    return false;
}
