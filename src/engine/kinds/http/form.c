#include "kinds/http/form.h"

#include "base/encoding.h"

Slice form_encode(Fields fields, Arena *arena) {
    Fields sorted = fields_sorted(fields, FIELDS_BY_BYTES, arena);
    Buffer text = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        if (i)
            buffer_append_byte(&text, '&');
        encoding_write_percent(&text, sorted.items[i].name, SPACE_AS_PLUS);
        buffer_append_byte(&text, '=');
        encoding_write_percent(&text, sorted.items[i].value, SPACE_AS_PLUS);
    }
    return buffer_finish(&text, arena);
}

static Slice decode_component(Slice component, Arena *arena) {
    Buffer bytes = {0};
    encoding_read_percent(&bytes, component, SPACE_AS_PLUS);
    return buffer_finish(&bytes, arena);
}

Fields form_decode(Slice text, Fields added, Arena *arena) {
    size_t most = added.count + 1;
    for (size_t i = 0; i < text.len; i++)
        most += text.data[i] == '&';
    Field *items = arena_alloc(arena, most * sizeof *items);
    size_t count = 0;
    while (text.len) {
        Slice pair = slice_split(&text, '&');
        if (!pair.len)
            continue;
        Slice name = slice_split(&pair, '=');
        items[count++] = (Field){decode_component(name, arena), decode_component(pair, arena)};
    }
    for (size_t i = 0; i < added.count; i++)
        items[count++] = added.items[i];
    return (Fields){items, count};
}
