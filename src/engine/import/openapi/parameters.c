#include "import/openapi/parameters.h"

#include "import/import_text.h"
#include "import/openapi/sample.h"
#include "import/openapi/style.h"
#include "value/json.h"

typedef struct {
    Slice path;
    Table seen;    // by location and name
    Table in_path; // the text of each, by name
} Parameters;

// OpenAPI has a reader ignore these, which it describes in other places.
static bool is_reserved(Slice location, Slice name) {
    return slice_is(location, "header") &&
           slice_is_among_caseless(name, "Accept Content-Type Authorization");
}

static bool has_example(OpenApiPart part) {
    return openapi_part_field(part, SLICE("example")).value.kind > VALUE_NIL ||
           openapi_part_field(part, SLICE("examples")).value.kind;
}

static bool is_wanted(OpenApiPart parameter, Slice location) {
    if (slice_is(location, "path") ||
        value_equal(openapi_part_field(parameter, SLICE("required")).value, value_boolean(true)))
        return true;
    return slice_is(location, "query") &&
           (has_example(parameter) || has_example(openapi_part_field(parameter, SLICE("schema"))));
}

// What stands before {name}; empty where the path has none.
static Slice place_in(Draft *draft, Slice path, Slice name) {
    size_t at = slice_find(path, arena_format(&draft->plan->arena, "{%.*s}", SLICE_ARG(name)));
    return at == SLICE_NOT_FOUND ? SLICE("") : slice_take(path, at);
}

// One with `content` is a single string in that media type.
static bool value_of(Draft *draft, OpenApiPart parameter, SampleUse use, Value *value) {
    OpenApiPart content = openapi_part_field(parameter, SLICE("content"));
    bool has_content = content.value.kind == VALUE_OBJECT && content.value.len;
    bool is_inside = has_content && !has_example(parameter);
    if (!sample_make(draft, is_inside ? openapi_part_at(content, 0) : parameter, use, value))
        return false;
    if (value->kind <= VALUE_NIL || value->kind == VALUE_BYTES)
        *value = value_string(draft_missing(draft, use.name, use.place, SLICE("")));
    if (has_content)
        *value = value_string(json_plain_text(*value, &draft->plan->arena));
    return true;
}

static Slice path_text(Draft *draft, OpenApiPart parameter, Slice name, Value value) {
    Slice style = draft_text(parameter, "style");
    if (value.kind <= VALUE_STRING && (!style.len || slice_is(style, "simple")))
        return value.kind == VALUE_STRING && !import_text_is_literal(draft->plan, value_text(value))
                   ? value_text(value)
                   : draft_variable(draft, name, value);
    return style_path(parameter, name, value, &draft->plan->arena);
}

static void place(Draft *draft, Parameters *all, OpenApiPart parameter, Value value) {
    Arena *arena = &draft->plan->arena;
    Slice name = draft_text(parameter, "name"), location = draft_text(parameter, "in");
    ImportFields fields = {0};
    if (slice_is(location, "path")) {
        Slice text = path_text(draft, parameter, name, value);
        table_add(&all->in_path, name)->constant = arena_duplicate(arena, &text, sizeof text);
    } else if (slice_is(location, "header")) {
        IMPORT_PUSH(draft->plan, &fields, (Field){name, style_header(parameter, value, arena)});
    } else {
        style_add_fields(draft->plan, parameter, name, value, &fields);
    }
    for (size_t i = 0; i < fields.count; i++)
        draft_add_field(draft, location, fields.items[i]);
}

static bool add_listed(Draft *draft, Parameters *all, OpenApiPart owner) {
    OpenApiPart list = openapi_part_field(owner, SLICE("parameters"));
    if (!openapi_document_expect(&draft->document, list, VALUE_LIST, "\"parameters\"",
                                 draft->error))
        return false;
    for (size_t i = 0; i < list.value.len; i++) {
        OpenApiPart parameter = openapi_part_at(list, i);
        if (!draft_resolve(draft, &parameter))
            return false;
        Slice name = draft_text(parameter, "name"), location = draft_text(parameter, "in");
        Slice key =
            arena_format(&draft->plan->arena, "%.*s %.*s", SLICE_ARG(location), SLICE_ARG(name));
        if (table_find(&all->seen, key))
            continue;
        table_add(&all->seen, key);
        if (!name.len || is_reserved(location, name) || !is_wanted(parameter, location))
            continue;
        Value value;
        if (!value_of(draft, parameter,
                      (SampleUse){name, .place = place_in(draft, all->path, name)}, &value))
            return false;
        place(draft, all, parameter, value);
    }
    return true;
}

static Slice fill_path(Draft *draft, const Table *texts, Slice whole) {
    Buffer url = {0};
    Slice path = whole;
    while (path.len) {
        buffer_append(&url, slice_split(&path, '{'));
        if (!path.data)
            break;
        Slice name = slice_split(&path, '}');
        const TableSlot *slot = table_find(texts, name);
        buffer_append(&url,
                      slot ? *(const Slice *)slot->constant
                           : draft_missing(draft, name, place_in(draft, whole, name), SLICE("")));
    }
    return buffer_finish(&url, &draft->plan->arena);
}

bool parameters_add(Draft *draft, Slice path, OpenApiPart path_item, OpenApiPart operation) {
    Parameters all = {.path = path};
    bool added = add_listed(draft, &all, operation) && add_listed(draft, &all, path_item);
    draft->step->url = fill_path(draft, &all.in_path, path);
    table_free(&all.seen);
    table_free(&all.in_path);
    return added;
}
