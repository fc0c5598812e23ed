#include "report/har_message.h"

#include "base/encoding.h"
#include "base/text.h"
#include "kinds/http/url.h"
#include "report/body_text.h"
#include "report/json_field.h"

static Slice scrub_header(Printer *printer, Field header) {
    scrubber_write_header(printer->scrubber, printer_scratch(printer), header);
    return buffer_slice(&printer->scratch);
}

static void print_headers(Printer *printer, Fields headers) {
    json_field(printer, "headers", "[");
    for (size_t i = 0; i < headers.count; i++) {
        json_field(printer, NULL, "{");
        json_field_text(printer, "name", headers.items[i].name);
        json_field_string(printer, "value", scrub_header(printer, headers.items[i]));
        printer_words(printer, "}");
    }
    printer_words(printer, "]");
}

static void print_cookie(Printer *printer, Slice pair) {
    json_field(printer, NULL, "{");
    json_field_string(printer, "name", slice_trim(slice_split(&pair, '=')));
    json_field_string(printer, "value", slice_trim(pair));
    printer_words(printer, "}");
}

// Cookie lists many, and Set-Cookie has one and then its attributes.
static void print_cookies(Printer *printer, Fields headers, Slice name, size_t max_in_header) {
    json_field(printer, "cookies", "[");
    for (size_t i = 0; i < headers.count; i++) {
        if (!slice_equal_caseless(headers.items[i].name, name))
            continue;
        Slice rest = scrub_header(printer, headers.items[i]);
        for (size_t count = 0; rest.len && count < max_in_header; count++)
            print_cookie(printer, slice_split(&rest, ';'));
    }
    printer_words(printer, "]");
}

static bool may_stand_in_uri(Slice rest, bool in_authority) {
    char byte = rest.data[0];
    if (byte == '%')
        return rest.len > 2 && encoding_hex_digit(rest.data[1]) >= 0 &&
               encoding_hex_digit(rest.data[2]) >= 0;
    return ascii_is_alnum(byte) || ascii_is_one_of(byte, "-._~!$&'()*+,;=:/?@") ||
           (in_authority && (byte == '[' || byte == ']'));
}

// Readers want a URI by RFC 3986, which has no room for a «secret» or for all that may be sent.
static void print_url(Printer *printer, Slice shown, Slice sent) {
    Buffer uri = {0};
    Url parts;
    size_t authority_end = 0;
    if (url_split(shown, &parts))
        authority_end = (size_t)(parts.host.data + parts.host.len - shown.data);
    else
        buffer_append_text(&uri, slice_starts_with(sent, SLICE("https")) ? "https://" : "http://");
    for (size_t i = 0; i < shown.len; i++) {
        if (may_stand_in_uri(slice_skip(shown, i), i < authority_end))
            buffer_append_byte(&uri, shown.data[i]);
        else
            encoding_write_percent(&uri, (Slice){shown.data + i, 1}, SPACE_AS_PERCENT);
    }
    json_field_string(printer, "url", buffer_slice(&uri));
    if (!slice_equal(buffer_slice(&uri), shown))
        json_field_string(printer, "_url", shown);
    buffer_free(&uri);
}

static void print_target(Printer *printer, Slice url) {
    scrubber_write_url(printer->scrubber, printer_scratch(printer), url);
    Slice query = buffer_slice(&printer->scratch);
    print_url(printer, query, url);
    slice_split(&query, '?');
    Arena arena = {0};
    Fields fields =
        query.len ? form_decode(arena_copy(&arena, query), (Fields){0}, &arena) : (Fields){0};
    json_field(printer, "queryString", "[");
    for (size_t i = 0; i < fields.count; i++) {
        json_field(printer, NULL, "{");
        json_field_text(printer, "name", fields.items[i].name);
        json_field_text(printer, "value", fields.items[i].value);
        printer_words(printer, "}");
    }
    printer_words(printer, "]");
    arena_free(&arena);
}

static void print_body(Printer *printer, TypedBody body, Slice content_encoding,
                       const char *encoding_field) {
    json_field_text(printer, "mimeType", body.content_type);
    if (body.bytes.len && body_text_is_opaque(body, content_encoding)) {
        json_field_word(printer, "comment", "left out: its encoding could hide a secret");
        return;
    }
    scrubber_write_body(printer->scrubber, printer_scratch(printer), body, SIZE_MAX);
    Slice scrubbed = buffer_slice(&printer->scratch);
    if (text_is_utf8(scrubbed)) {
        json_field_string(printer, "text", scrubbed);
    } else {
        json_field(printer, "text", "\"");
        encoding_write_base64(printer->out, scrubbed);
        printer_words(printer, "\"");
        json_field_word(printer, encoding_field, "base64");
    }
    if (body.cut && body.bytes.len)
        json_field_word(printer, "comment", "only the start of the body");
}

static void print_version(Printer *printer, const Transcript *transcript) {
    json_field_string(printer, "httpVersion", transcript->outcome.protocol);
    json_field(printer, "headersSize", "-1");
}

void har_message_print_request(Printer *printer, const Transcript *transcript) {
    const Part *request = transcript_request(transcript);
    json_field(printer, "request", "{");
    json_field_string(printer, "method", transcript->verb);
    print_target(printer, transcript->target);
    json_field_word(printer, "httpVersion",
                    slice_is(transcript->outcome.protocol, "HTTP/2.0") ? "HTTP/2.0" : "HTTP/1.1");
    print_headers(printer, request->fields);
    print_cookies(printer, request->fields, SLICE("cookie"), SIZE_MAX);
    json_field(printer, "headersSize", "-1");
    json_field_count(printer, "bodySize", request->body.size);
    if (request->has_body) {
        Buffer storage = {0};
        json_field(printer, "postData", "{");
        print_body(printer, body_text_of_request(request, &storage), SLICE(""), "_encoding");
        printer_words(printer, "}");
        buffer_free(&storage);
    }
    printer_words(printer, "}");
}

static void print_content(Printer *printer, const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    json_field(printer, "content", "{");
    json_field_count(printer, "size", response->body.size);
    if (response->decoded && response->body.size >= response->wire_size)
        json_field_count(printer, "compression", response->body.size - response->wire_size);
    print_body(printer, body_text_of_response(transcript),
               response->decoded ? SLICE("")
                                 : fields_find(response->fields, SLICE("content-encoding")),
               "encoding");
    printer_words(printer, "}");
}

void har_message_print_response(Printer *printer, const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    json_field(printer, "response", "{");
    json_field_count(printer, "status", (uint64_t)transcript->outcome.code);
    json_field_text(printer, "statusText", transcript->outcome.reason);
    print_version(printer, transcript);
    print_headers(printer, response->fields);
    print_cookies(printer, response->fields, SLICE("set-cookie"), 1);
    Slice location = fields_find(response->fields, SLICE("location"));
    scrubber_write_url(printer->scrubber, printer_scratch(printer),
                       transcript->outcome.code / 100 == 3 && location.len ? location : SLICE(""));
    json_field_string(printer, "redirectURL", buffer_slice(&printer->scratch));
    json_field_count(printer, "bodySize", response->wire_size);
    print_content(printer, transcript);
    printer_words(printer, "}");
}
