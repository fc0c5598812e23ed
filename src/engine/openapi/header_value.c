#include "openapi/header_value.h"

#include "base/vector.h"
#include "schema/compiled.h"
#include "value/json.h"

enum { MAX_FOLLOWED = 16 };

// Where a schema speaks both of strings and of what the text spells, either reading may meet it.
static Value read_scalar(const Schema *schema, Slice text, Arena *arena) {
    const Value string = value_string(text);
    Value spelt;
    Error error;
    if (!schema || !json_parse(text, arena, &spelt, &error) ||
        (spelt.kind != VALUE_NUMBER && spelt.kind != VALUE_BOOLEAN))
        return string;
    bool is_string = schema_describes(schema, VALUE_STRING) &&
                     schema_validate(schema, string, arena, NULL) == SCHEMA_VALID;
    return is_string || !schema_describes(schema, spelt.kind) ? string : spelt;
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
