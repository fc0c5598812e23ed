#include "tui/body/json_secret.h"

#include "value/json.h"
#include "value/json_string.h"

#define PUNCTUATION "\",:[]{}"

void json_secret_write(Scrubber *scrubber, Buffer *out, Slice key, Value value, size_t enough) {
    Buffer source = {0};
    json_write(&source, value);
    scrubber_write_body(scrubber, out, (TypedBody){.bytes = buffer_slice(&source), .key = key},
                        enough);
    buffer_free(&source);
}

void json_secret_write_bare(Buffer *out, Slice json) {
    Arena arena = {0};
    Value value;
    bool is_string = json_parse(json, &arena, &value, &(Error){0}) && value.kind == VALUE_STRING;
    buffer_append(out, is_string ? value_text(value) : json);
    arena_free(&arena);
}

// The inside of the first string from `from` on. After the last one, an empty mask at the end.
static Mask next_string(Slice json, size_t from) {
    const char *quote = memchr(json.data + from, '"', json.len - from);
    if (!quote)
        return (Mask){json.len, json.len, ""};
    const char *stop = json_string_scan(quote + 1, json.data + json.len).stop;
    return (Mask){(size_t)(quote + 1 - json.data), (size_t)(stop - json.data), ""};
}

static bool has_punctuation(Slice json, Mask mask) {
    for (size_t at = mask.start; at < mask.end; at++)
        if (strchr(PUNCTUATION, json.data[at]))
            return true;
    return false;
}

bool json_secret_spans_values(Scrubber *scrubber, TypedBody body) {
    if (body.key.len)
        return true;
    Slice json = body.bytes;
    const Masks *masks = scrubber_find_verbatim(scrubber, json, PUNCTUATION);
    if (masks->count == 0)
        return false;
    Mask string = next_string(json, 0);
    for (const Mask *mask = masks->items; mask < masks->items + masks->count; mask++) {
        while (string.end < mask->start)
            string = next_string(json, string.end + 1);
        bool is_in_string = mask->start >= string.start && mask->end <= string.end;
        if (!is_in_string && has_punctuation(json, *mask))
            return true;
    }
    return false;
}
