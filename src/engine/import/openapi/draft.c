#include "import/openapi/draft.h"

#include "import/import_env.h"
#include "value/json.h"

Slice draft_text(OpenApiPart object, const char *key) {
    return value_spelling(openapi_part_field(object, slice_of(key)).value);
}

bool draft_resolve(Draft *draft, OpenApiPart *part) {
    return openapi_document_resolve(&draft->document, part, draft->error);
}

Slice draft_missing(Draft *draft, Slice name, Slice place, Slice advice) {
    Slice reason = arena_format(
        &draft->plan->arena, "the document has no example of %.*s%s%.*s%s%.*s", SLICE_ARG(name),
        place.len ? " after " : "", SLICE_ARG(place), advice.len ? "; " : "", SLICE_ARG(advice));
    TableSlot *slot = table_find_or_add(&draft->variables, reason);
    if (!slot->pointer)
        slot->pointer = import_env_missing(draft->plan, name, "%.*s", SLICE_ARG(reason));
    return ((const ImportVariable *)slot->pointer)->text;
}

Slice draft_variable(Draft *draft, Slice name, Value value) {
    Buffer both = {0};
    json_write(&both, value);
    buffer_append(&both, name);
    Slice key = buffer_finish(&both, &draft->plan->arena);
    TableSlot *slot = table_find(&draft->variables, key);
    if (!slot)
        (slot = table_add(&draft->variables, key))->pointer =
            import_env_add(draft->plan, name, value);
    return ((const ImportVariable *)slot->pointer)->text;
}

void draft_add_field(Draft *draft, Slice location, Field field) {
    if (slice_is(location, "cookie"))
        buffer_format(&draft->cookies, "%s%.*s=%.*s", draft->cookies.len ? "; " : "",
                      SLICE_ARG(field.name), SLICE_ARG(field.value));
    else if (slice_is(location, "header"))
        IMPORT_PUSH(draft->plan, &draft->step->headers, field);
    else
        IMPORT_PUSH(draft->plan, &draft->step->query, field);
}
