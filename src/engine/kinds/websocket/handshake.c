#include "kinds/websocket/handshake.h"

#include "base/encoding.h"
#include "base/system.h"
#include "kinds/http/url.h"

#include <openssl/sha.h>

#define HANDSHAKE_KEY SLICE("Sec-WebSocket-Key")

enum { KEY_SIZE = 16, MOST_ADDED_HEADERS = 5 };

bool handshake_sets_header(Slice name) {
    return slice_is_among_caseless(name, "Connection Upgrade Sec-WebSocket-Key "
                                         "Sec-WebSocket-Version Sec-WebSocket-Extensions");
}

static Slice base64(Slice bytes, Arena *arena) {
    Buffer text = {0};
    encoding_write_base64(&text, bytes);
    return buffer_finish(&text, arena);
}

// All its values, as one list. `data` is NULL where there is none.
static Slice joined(Fields headers, Slice name, Arena *arena) {
    return fields_find(fields_merged(headers, arena), name);
}

void handshake_prepare(Transcript *transcript) {
    Arena *arena = &transcript->arena;
    if (slice_starts_with(transcript->target, SLICE("http")))
        transcript->target = arena_format(
            arena, "ws%.*s", SLICE_ARG(slice_skip(transcript->target, strlen("http"))));
    const Fields given = transcript->parts->fields;
    Field *headers = ARENA_ARRAY(arena, Field, given.count + MOST_ADDED_HEADERS);
    size_t count = 0;
    for (const Field *it = given.items; it < given.items + given.count; it++)
        if (!handshake_sets_header(it->name) && !slice_equal_caseless(it->name, HANDSHAKE_PROTOCOL))
            headers[count++] = *it;
    char key[KEY_SIZE];
    random_fill(key, sizeof key);
    headers[count++] = (Field){SLICE("Connection"), SLICE("Upgrade")};
    headers[count++] = (Field){SLICE("Upgrade"), SLICE("websocket")};
    headers[count++] = (Field){HANDSHAKE_KEY, base64((Slice){key, sizeof key}, arena)};
    headers[count++] = (Field){SLICE("Sec-WebSocket-Version"), SLICE("13")};
    // Many servers read only one line of these.
    const Slice protocols = joined(given, HANDSHAKE_PROTOCOL, arena);
    if (protocols.len)
        headers[count++] = (Field){HANDSHAKE_PROTOCOL, protocols};
    transcript->parts->fields = fields_sorted((Fields){headers, count}, FIELDS_WITHOUT_CASE, arena);
}

void handshake_write(const Transcript *transcript, Buffer *out) {
    const Fields headers = transcript_request(transcript)->fields;
    Url url;
    url_split(transcript->target, &url);
    Arena scratch = {0};
    buffer_format(out, "GET %s HTTP/1.1\r\n", url_request_target(&url, &scratch).data);
    if (!fields_find(headers, SLICE("Host")).data) {
        const Slice host = url_host_header(&url, &scratch);
        buffer_format(out, "Host: %.*s\r\n", SLICE_ARG(host));
    }
    arena_free(&scratch);
    for (const Field *it = headers.items; it < headers.items + headers.count; it++)
        buffer_format(out, "%.*s: %.*s\r\n", SLICE_ARG(it->name), SLICE_ARG(it->value));
    buffer_append_text(out, "\r\n");
}

static bool lists(Slice list, Slice token, bool (*is_same)(Slice a, Slice b)) {
    while (list.len)
        if (is_same(slice_trim(slice_split(&list, ',')), token))
            return true;
    return false;
}

static Slice answer_to(Slice key, Arena *arena) {
    const Slice text =
        arena_format(arena, "%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", SLICE_ARG(key));
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)text.data, text.len, digest);
    return base64((Slice){(const char *)digest, sizeof digest}, arena);
}

Slice handshake_fault(Transcript *transcript) {
    Arena *arena = &transcript->arena;
    const Fields sent = transcript_request(transcript)->fields,
                 came = fields_merged(transcript_response(transcript)->fields, arena);
    if (!slice_is_caseless(fields_find(came, SLICE("Upgrade")), "websocket"))
        return SLICE("the server's 101 lacks the header Upgrade: websocket");
    if (!lists(fields_find(came, SLICE("Connection")), SLICE("Upgrade"), slice_equal_caseless))
        return SLICE("the server's 101 lacks the header Connection: Upgrade");
    const Slice accept = answer_to(fields_find(sent, HANDSHAKE_KEY), arena);
    if (!slice_equal(fields_find(came, SLICE("Sec-WebSocket-Accept")), accept))
        return arena_format(arena,
                            "the server's Sec-WebSocket-Accept does not answer the key; it "
                            "must be %s",
                            accept.data);
    if (fields_find(came, SLICE("Sec-WebSocket-Extensions")).len)
        return SLICE("the server chose an extension, though vero offered none");
    const Slice offered = fields_find(sent, HANDSHAKE_PROTOCOL),
                chosen = fields_find(came, HANDSHAKE_PROTOCOL);
    if (offered.len && !chosen.len)
        return SLICE("the server chose none of the protocols; correct them, or remove that key");
    if (chosen.len && !lists(offered, chosen, slice_equal))
        return SLICE("the server chose a protocol that was not offered");
    return SLICE("");
}
