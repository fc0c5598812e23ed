#include "tui/body/json_text.h"

#include "base/text.h"
#include "expr/explanation.h"
#include "value/json.h"
#include "value/json_string.h"

#define PUNCTUATION "\",:[]{}"

bool json_text_scrub(Scrubber *scrubber, Buffer *out, TypedBody json, size_t enough) {
    if (json.bytes.len > PIECE_MAX_STRING)
        return scrubber_write_body(scrubber, out, json, enough);
    // This one also looks under the quotes that vero put around a text.
    scrubber_write_value(scrubber, out, json.key, json.bytes);
    return true;
}

void json_secret_write(Scrubber *scrubber, Buffer *out, Slice key, Value value, size_t enough) {
    Buffer source = {0};
    json_write(&source, value);
    json_text_scrub(scrubber, out, (TypedBody){.bytes = buffer_slice(&source), .key = key}, enough);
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

void json_text_unquote(Buffer *scalar) {
    Slice rest = buffer_slice(scalar);
    if (slice_at(rest, 0) != '"')
        return;
    rest = slice_skip(rest, 1);
    // What is written never overtakes what is read.
    for (scalar->len = 0; rest.len && !slice_is(rest, "\"");) {
        uint32_t character = 0;
        size_t size = rest.data[0] == '\\' ? json_string_read_escape(rest, &character) : 0;
        if (size) {
            text_write_character(scalar, character);
        } else {
            const char *end = json_string_run(rest.data + 1, rest.data + rest.len, JSON_RUN_ANY);
            size = (size_t)(end - rest.data);
            memmove(scalar->data + scalar->len, rest.data, size);
            scalar->len += size;
        }
        rest = slice_skip(rest, size);
    }
}

// Deeper levels are indented no further, or a small body could fill the memory.
enum { INDENT = 2, MOST_INDENTED_LEVELS = 32 };

static void start_line(Buffer *out, int depth) {
    int levels = depth < MOST_INDENTED_LEVELS ? depth : MOST_INDENTED_LEVELS;
    buffer_append_byte(out, '\n');
    buffer_append_repeated(out, ' ', levels > 0 ? (size_t)levels * INDENT : 0);
}

// A string and a «secret» are each one token, and any other byte is one.
static Slice first_token(Slice json) {
    if (json.data[0] == '"')
        return slice_take(json, next_string(json, 0).end + 1);
    size_t end = slice_starts_with(json, SLICE("«")) ? slice_find(json, SLICE("»")) : 0;
    return slice_take(json, end == SLICE_NOT_FOUND ? 1 : end + 1);
}

static void indent(Buffer *out, Slice json) {
    int depth = 0;
    for (char before = 0; (json = slice_trim(json)).len;) {
        Slice token = first_token(json);
        char first = token.data[0];
        bool opened = before == '[' || before == '{', closes = first == ']' || first == '}';
        depth += opened - closes;
        if (opened != closes || before == ',')
            start_line(out, depth);
        buffer_append(out, first == ':' ? SLICE(": ") : token);
        before = first;
        json = slice_skip(json, token.len);
    }
    buffer_append_byte(out, '\n');
}

void json_text_write_indented(Scrubber *scrubber, Buffer *out, TypedBody body) {
    Arena arena = {0};
    Buffer scrubbed = {0};
    bool is_json = json_parse(body.bytes, &arena, NULL, &(Error){0}) &&
                   !json_secret_spans_values(scrubber, body);
    // Scrubbing comes first, because indenting could part a secret.
    scrubber_write_body(scrubber, is_json ? &scrubbed : out, body, SIZE_MAX);
    if (is_json)
        indent(out, text_skip_bom(buffer_slice(&scrubbed)));
    buffer_free(&scrubbed);
    arena_free(&arena);
}
