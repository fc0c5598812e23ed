#include "import/openapi/step_builder.h"

#include "base/encoding.h"
#include "import/core/import_text.h"
#include "value/json.h"

// What the parts of the OpenAPI import share while they make one operation's step.

Slice step_builder_text(OpenApiPart object, const char *key) {
    return value_text_or_empty(openapi_part_field(object, slice_of(key)).value);
}

bool step_builder_resolve(StepBuilder *builder, OpenApiPart *part) {
    return openapi_document_resolve(&builder->document, part, builder->error);
}

Slice step_builder_missing(StepBuilder *builder, Slice name, Slice place, Slice advice) {
    Slice reason = arena_format(
        &builder->plan->arena, "the document has no example of %.*s%s%.*s%s%.*s", SLICE_ARG(name),
        place.len ? " after " : "", SLICE_ARG(place), advice.len ? "; " : "", SLICE_ARG(advice));
    TableSlot *slot = table_find_or_add(&builder->variables, reason);
    if (!slot->pointer)
        slot->pointer = import_env_missing(builder->plan, name, "%.*s", SLICE_ARG(reason));
    return ((const ImportVariable *)slot->pointer)->text;
}

Slice step_builder_variable(StepBuilder *builder, Slice name, Value value) {
    Buffer both = {0};
    json_write(&both, value);
    buffer_append(&both, name);
    Slice key = buffer_finish(&both, &builder->plan->arena);
    TableSlot *slot = table_find(&builder->variables, key);
    if (!slot)
        (slot = table_add(&builder->variables, key))->pointer =
            import_env_add(builder->plan, name, value);
    return ((const ImportVariable *)slot->pointer)->text;
}

void step_builder_add_field(StepBuilder *builder, Slice location, Field field) {
    if (slice_is(location, "cookie"))
        buffer_format(&builder->cookies, "%s%.*s=%.*s", builder->cookies.len ? "; " : "",
                      SLICE_ARG(field.name), SLICE_ARG(field.value));
    else if (slice_is(location, "header"))
        IMPORT_PUSH(builder->plan, &builder->step->headers, field);
    else
        IMPORT_PUSH(builder->plan, &builder->step->query, field);
}

// A value as the `style` and `explode` of a parameter or of a form's property lay it out.

typedef struct {
    const char *between_items, *after_key;
    bool is_encoded;
} Layout;

static bool explodes(OpenApiPart rules, bool by_default) {
    Value explode = openapi_part_field(rules, SLICE("explode")).value;
    return explode.kind == VALUE_BOOLEAN ? explode.boolean : by_default;
}

static void write_part(Buffer *out, Layout layout, Slice part) {
    if (layout.is_encoded)
        encoding_write_percent(out, part, SPACE_AS_PERCENT);
    else
        buffer_append(out, part);
}

static Slice joined(Value value, Layout layout, Arena *arena) {
    Buffer out = {0};
    bool is_object = value.kind == VALUE_OBJECT;
    Value parts = is_object || value.kind == VALUE_LIST ? value : value_list(&value, 1);
    for (size_t i = 0; i < parts.len; i++) {
        buffer_append_text(&out, i ? layout.between_items : "");
        if (is_object) {
            write_part(&out, layout, parts.members[i].key);
            buffer_append_text(&out, layout.after_key);
        }
        write_part(&out, layout,
                   json_plain_text(is_object ? parts.members[i].value : parts.items[i], arena));
    }
    return buffer_finish(&out, arena);
}

static void add_deep(ImportPlan *plan, Slice name, Value value, ImportFields *fields) {
    if (value.kind == VALUE_OBJECT) {
        for (const Member *member = value.members; member < value.members + value.len; member++)
            add_deep(
                plan,
                arena_format(&plan->arena, "%.*s[%.*s]", SLICE_ARG(name), SLICE_ARG(member->key)),
                member->value, fields);
    } else if (value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++)
            add_deep(plan, arena_format(&plan->arena, "%.*s[%zu]", SLICE_ARG(name), i),
                     value.items[i], fields);
    } else {
        IMPORT_PUSH(plan, fields, (Field){name, json_plain_text(value, &plan->arena)});
    }
}

void style_add_fields(ImportPlan *plan, OpenApiPart rules, Slice name, Value value,
                      ImportFields *fields) {
    Arena *arena = &plan->arena;
    Slice style = step_builder_text(rules, "style");
    const char *separator = slice_is(style, "spaceDelimited")  ? " "
                            : slice_is(style, "pipeDelimited") ? "|"
                                                               : ",";
    bool exploded = explodes(rules, *separator == ',');
    if (slice_is(style, "deepObject")) {
        add_deep(plan, name, value, fields);
    } else if (exploded && value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++)
            IMPORT_PUSH(plan, fields, (Field){name, json_plain_text(value.items[i], arena)});
    } else if (exploded && value.kind == VALUE_OBJECT) {
        for (const Member *member = value.members; member < value.members + value.len; member++)
            IMPORT_PUSH(plan, fields, (Field){member->key, json_plain_text(member->value, arena)});
    } else {
        Layout layout = {separator, .after_key = separator};
        IMPORT_PUSH(plan, fields, (Field){name, joined(value, layout, arena)});
    }
}

Slice style_header(OpenApiPart rules, Value value, Arena *arena) {
    return joined(value, (Layout){",", .after_key = explodes(rules, false) ? "=" : ","}, arena);
}

Slice style_path(OpenApiPart rules, Slice name, Value value, Arena *arena) {
    Slice style = step_builder_text(rules, "style");
    bool exploded = explodes(rules, false);
    const char *prefix = slice_is(style, "label") ? "." : "";
    if (slice_is(style, "matrix"))
        prefix = exploded && value.kind == VALUE_OBJECT
                     ? ";"
                     : arena_format(arena, ";%.*s=", SLICE_ARG(name)).data;
    Layout layout = {exploded && *prefix ? prefix : ",", exploded ? "=" : ",", true};
    return arena_format(arena, "%s%s", prefix, joined(value, layout, arena).data);
}
