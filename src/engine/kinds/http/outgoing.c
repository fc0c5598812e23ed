#include "kinds/http/outgoing.h"

#include "base/memory.h"
#include "kinds/http/request.h"

// libcurl sends no longer head, and would drop a far longer target in silence.
enum { LONGEST_TARGET = 1 << 20 };

static void set_origin(Outgoing *outgoing, CURL *easy, const Origin *origin) {
    outgoing->origin = origin;
    outgoing->waits_to_share = origin->may_multiplex;
    curl_easy_setopt(easy, CURLOPT_PROXY, origin->proxy ? origin->proxy->url : "");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION,
                     (long)(origin->version == HTTP_VERSION_1_1 ? CURL_HTTP_VERSION_1_1
                                                                : CURL_HTTP_VERSION_2TLS));
    // A burst waits for the first handshake, which tells whether one connection can carry it all.
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)outgoing->waits_to_share);
}

// Given only text, libcurl parses it and prints it again for each request, which is a twentieth of
// a small one's work. What does not parse is left to it to report. Its copy of a parsed URL would
// lose the zone of an IPv6 address.
static void set_parsed_url(Outgoing *outgoing, CURL *easy, const char *text, const Url *url) {
    if (!outgoing->parsed_url && !(outgoing->parsed_url = curl_url()))
        memory_exhausted();
    const bool is_parsed =
        !slice_contains(url->host, SLICE("%")) &&
        curl_url_set(outgoing->parsed_url, CURLUPART_URL, text, CURLU_PATH_AS_IS) == CURLUE_OK;
    curl_easy_setopt(easy, CURLOPT_CURLU, is_parsed ? outgoing->parsed_url : NULL);
}

// `rest` starts at the host, since libcurl would make a header from credentials.
static void set_url(Outgoing *outgoing, CURL *easy, Slice rest, const Url *url) {
    Buffer *text = &outgoing->url;
    const Slice scheme = url_is_https(url) ? SLICE("https://") : SLICE("http://");
    const Slice last = slice_take(buffer_slice(text), text->len ? text->len - 1 : 0);
    if (slice_starts_with(last, scheme) && slice_equal(slice_skip(last, scheme.len), rest))
        return;
    buffer_clear(text);
    buffer_append(text, scheme);
    buffer_append(text, rest);
    buffer_append_byte(text, '\0');
    curl_easy_setopt(easy, CURLOPT_URL, text->data);
    set_parsed_url(outgoing, easy, text->data, url);
}

// Any other target is left in the URL, where libcurl refuses it.
static bool can_stand_alone(Slice target) {
    for (size_t i = 0; i < target.len; i++)
        if ((unsigned char)target.data[i] <= ' ')
            return false;
    return target.len <= LONGEST_TARGET;
}

// libcurl gets the target as text, or newer ones would turn its escapes into upper case. Its URL
// then needs only the origin, and so is not parsed again for each path.
static void set_address(Outgoing *outgoing, CURL *easy, Slice whole, const Url *url) {
    const Origin *origin = outgoing->origin;
    const Slice rest = slice_skip(whole, (size_t)(url->host.data - whole.data));
    const Slice target = slice_skip(whole, (size_t)(url->path.data - whole.data));
    const bool is_forwarded = origin->proxy && !origin->is_https &&
                              origin->version != HTTP_VERSION_2 &&
                              slice_starts_with(slice_of(origin->proxy->url), SLICE("http"));
    if (!url->path.len || is_forwarded || !can_stand_alone(target)) {
        set_url(outgoing, easy, rest, url);
        const bool is_text = url->path.len && is_forwarded && slice_contains(rest, SLICE("%"));
        curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, is_text ? outgoing->url.data : NULL);
        return;
    }
    set_url(outgoing, easy, slice_take(rest, rest.len - target.len), url);
    buffer_clear(&outgoing->text);
    buffer_append(&outgoing->text, target);
    buffer_append_byte(&outgoing->text, '\0');
    curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, outgoing->text.data);
}

static void set_method(Buffer *text, CURL *easy, const Transcript *transcript) {
    buffer_clear(text);
    buffer_append(text, transcript->verb);
    buffer_append_byte(text, '\0');
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, text->data);

    Slice body = transcript_request(transcript)->body.bytes;
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.len);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body.len ? body.data : "");
    curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    if (request_states_length(transcript))
        curl_easy_setopt(easy, CURLOPT_POST, 1L);
    else if (slice_is(transcript->verb, "HEAD"))
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
}

static void add_line(Outgoing *outgoing, Slice name, Slice separator, Slice value) {
    buffer_append(&outgoing->text, name);
    buffer_append(&outgoing->text, separator);
    buffer_append(&outgoing->text, value);
    buffer_append_byte(&outgoing->text, '\0');
    VECTOR_PUSH(&outgoing->lines, (struct curl_slist){0});
}

static void suppress(Outgoing *outgoing, Slice name) {
    add_line(outgoing, name, SLICE(":"), SLICE(""));
}

static struct curl_slist *link_lines(Outgoing *outgoing) {
    char *text = outgoing->text.data;
    struct curl_slist *lines = outgoing->lines.items;
    for (size_t i = 0; i < outgoing->lines.count; i++) {
        lines[i] = (struct curl_slist){text, i + 1 < outgoing->lines.count ? &lines[i + 1] : NULL};
        text += strlen(text) + 1;
    }
    return lines;
}

static void set_headers(Outgoing *outgoing, CURL *easy, const Transcript *transcript) {
    buffer_clear(&outgoing->text);
    outgoing->lines.count = 0;
    // libcurl heeds the first line of a name and sends the rest, so with these in front even a
    // plan's own Expect is only text: libcurl would answer a 417 by sending the request again.
    suppress(outgoing, SLICE("Accept"));
    if (request_states_length(transcript)) {
        suppress(outgoing, SLICE("Content-Type"));
        suppress(outgoing, SLICE("Expect"));
    }
    if (outgoing->origin->proxy)
        suppress(outgoing, SLICE("Proxy-Connection"));
    Fields headers = transcript_request(transcript)->fields;
    for (size_t i = 0; i < headers.count; i++) {
        Field header = headers.items[i];
        Slice value = slice_trim(header.value);
        add_line(outgoing, header.name, value.len ? SLICE(": ") : SLICE(";"), value);
    }
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, link_lines(outgoing));
}

void outgoing_set(Outgoing *outgoing, CURL *easy, const Transcript *transcript, const Url *url,
                  const Origin *origin) {
    if (outgoing->origin != origin || outgoing->waits_to_share != origin->may_multiplex)
        set_origin(outgoing, easy, origin);
    set_address(outgoing, easy, transcript->target, url);
    bool is_plain_get =
        !transcript_request(transcript)->has_body && slice_is(transcript->verb, "GET");
    if (!is_plain_get || !outgoing->is_plain_get)
        set_method(&outgoing->text, easy, transcript);
    outgoing->is_plain_get = is_plain_get;
    set_headers(outgoing, easy, transcript);
}

void outgoing_free(Outgoing *outgoing) {
    buffer_free(&outgoing->url);
    curl_url_cleanup(outgoing->parsed_url);
    buffer_free(&outgoing->text);
    VECTOR_FREE(&outgoing->lines);
    *outgoing = (Outgoing){0};
}
