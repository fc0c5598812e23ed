// Reading a collection's JSON, in which nearly anything may be missing, null or of another type.
#include "import/postman/collection.h"

#include "value/json.h"

Slice entry_text(Value object, const char *key, Arena *arena) {
    return json_plain_text(value_at(object, key), arena);
}

Slice entry_joined(Value parts, char separator, Arena *arena) {
    if (parts.kind != VALUE_LIST)
        return json_plain_text(parts, arena);
    Buffer text = {0};
    for (size_t i = 0; i < parts.len; i++) {
        if (i)
            buffer_append_byte(&text, separator);
        Value part = parts.items[i];
        buffer_append(&text, part.kind == VALUE_OBJECT ? entry_text(part, "value", arena)
                                                       : json_plain_text(part, arena));
    }
    return buffer_finish(&text, arena);
}

bool entry_is(Value object, const char *key, bool truth) {
    return value_equal(value_at(object, key), value_boolean(truth));
}

static bool is_enabled(Value entry) {
    return entry.kind == VALUE_OBJECT && !entry_is(entry, "disabled", true) &&
           !entry_is(entry, "enabled", false);
}

Value entry_enabled(Value object, const char *key, Arena *arena) {
    Value list = value_at(object, key);
    size_t total = list.kind == VALUE_LIST ? list.len : 0, count = 0;
    Value *kept = ARENA_ARRAY(arena, Value, total);
    for (size_t i = 0; i < total; i++)
        if (is_enabled(list.items[i]))
            kept[count++] = list.items[i];
    return value_list(kept, count);
}

Slice entry_name(Value entry, Arena *arena) {
    return entry_text(entry, value_at(entry, "key").kind ? "key" : "id", arena);
}

Value entry_lookup(Value object, const char *key, Slice name, Arena *arena) {
    Value entries = value_at(object, key);
    if (entries.kind != VALUE_LIST)
        return value_field(entries, name, NULL);
    for (size_t i = entries.len; i--;)
        if (is_enabled(entries.items[i]) && slice_equal(entry_name(entries.items[i], arena), name))
            return value_at(entries.items[i], "value");
    return (Value){0};
}
