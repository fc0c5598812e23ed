#include "kinds/http/sigv4_canonical.h"

#include "base/encoding.h"
#include "base/vector.h"
#include "kinds/http/url.h"

static Slice encode_anew(Slice text, SpaceEncoding space, Arena *arena) {
    Buffer decoded = {0}, encoded = {0};
    encoding_read_percent(&decoded, text, space);
    encoding_write_percent(&encoded, buffer_slice(&decoded), SPACE_AS_PERCENT);
    buffer_free(&decoded);
    return buffer_finish(&encoded, arena);
}

static void write_s3_path(Buffer *out, Slice path, Arena *arena) {
    Slice rest = path.len ? slice_skip(path, 1) : SLICE("");
    while (rest.data) {
        buffer_append_byte(out, '/');
        buffer_append(out, encode_anew(slice_split(&rest, '/'), SPACE_AS_PERCENT, arena));
    }
}

static void write_normalised_path(Buffer *out, Slice path) {
    VECTOR(Slice) segments = {0};
    for (Slice rest = path; rest.len;) {
        Slice segment = slice_split(&rest, '/');
        if (slice_is(segment, ".."))
            segments.count -= segments.count > 0;
        else if (segment.len && !slice_is(segment, "."))
            VECTOR_PUSH(&segments, segment);
    }
    for (size_t i = 0; i < segments.count; i++) {
        buffer_append_byte(out, '/');
        encoding_write_percent(out, segments.items[i], SPACE_AS_PERCENT);
    }
    if (segments.count == 0 || slice_ends_with(path, SLICE("/")))
        buffer_append_byte(out, '/');
    VECTOR_FREE(&segments);
}

static int compare_pairs(const void *a, const void *b) {
    const Field *left = a, *right = b;
    int order = slice_compare(left->name, right->name);
    return order ? order : slice_compare(left->value, right->value);
}

static void write_query(Buffer *out, Slice query, Arena *arena) {
    VECTOR(Field) pairs = {0};
    while (query.len) {
        Slice value = slice_split(&query, '&');
        if (!value.len)
            continue;
        Slice name = encode_anew(slice_split(&value, '='), SPACE_AS_PLUS, arena);
        VECTOR_PUSH(&pairs, (Field){name, encode_anew(value, SPACE_AS_PLUS, arena)});
    }
    if (pairs.count)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    for (size_t i = 0; i < pairs.count; i++)
        buffer_format(out, "%s%s=%s", i ? "&" : "", pairs.items[i].name.data,
                      pairs.items[i].value.data);
    VECTOR_FREE(&pairs);
}

// What a proxy may change or drop on the way is left out.
static bool is_signed(Slice name) {
    return !slice_is_among_caseless(
        name, "accept-encoding connection cookie expect keep-alive "
              "proxy-authorization te trailer upgrade user-agent x-amzn-trace-id");
}

static Slice host_of(const Url *url, Arena *arena) {
    if (url_port(url) == (url_is_https(url) ? 443 : 80))
        return url->host;
    return arena_format(arena, "%.*s:%u", SLICE_ARG(url->host), url_port(url));
}

static Fields signed_headers(Fields headers, const Url *url, Arena *arena) {
    Field *items = ARENA_ARRAY(arena, Field, headers.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < headers.count; i++) {
        if (is_signed(headers.items[i].name))
            items[count++] = headers.items[i];
    }
    if (!fields_find(headers, SLICE("Host")).data)
        items[count++] = (Field){SLICE("Host"), host_of(url, arena)};
    return fields_sorted((Fields){items, count}, FIELDS_WITHOUT_CASE, arena);
}

static void write_lower(Buffer *out, Slice name) {
    for (size_t i = 0; i < name.len; i++)
        buffer_append_byte(out, ascii_lower(name.data[i]));
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static void write_with_single_spaces(Buffer *out, Slice value) {
    for (size_t i = 0; i < value.len; i++) {
        if (!is_blank(value.data[i]))
            buffer_append_byte(out, value.data[i]);
        else if (i > 0 && !is_blank(value.data[i - 1]))
            buffer_append_byte(out, ' ');
    }
}

// Returns their names.
static Slice write_headers(Buffer *out, Fields headers, Arena *arena) {
    Buffer names = {0};
    for (const Field *it = headers.items; it < headers.items + headers.count; it++) {
        if (it > headers.items && slice_equal_caseless(it->name, it[-1].name)) {
            buffer_append_byte(out, ',');
        } else {
            buffer_append_text(&names, names.len ? ";" : "");
            write_lower(&names, it->name);
            buffer_append_byte(out, '\n');
            write_lower(out, it->name);
            buffer_append_byte(out, ':');
        }
        write_with_single_spaces(out, it->value);
    }
    return buffer_finish(&names, arena);
}

Sigv4Canonical sigv4_canonical(const Transcript *transcript, Slice payload_hash, bool for_s3,
                               Arena *arena) {
    Url url = {0};
    url_split(transcript->target, &url);
    Buffer text = {0};
    buffer_format(&text, "%.*s\n", SLICE_ARG(transcript->verb));
    if (for_s3)
        write_s3_path(&text, url.path, arena);
    else
        write_normalised_path(&text, url.path);
    buffer_append_byte(&text, '\n');
    write_query(&text, url.query, arena);
    Slice names = write_headers(
        &text, signed_headers(transcript_request(transcript)->fields, &url, arena), arena);
    buffer_format(&text, "\n\n%s\n%.*s", names.data, SLICE_ARG(payload_hash));
    return (Sigv4Canonical){buffer_finish(&text, arena), names};
}
