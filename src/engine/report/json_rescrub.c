#include "report/json_rescrub.h"

#include "base/encoding.h"
#include "secrets/escape.h"
#include "value/json.h"

typedef enum { FORM_OWN, FORM_TEXT, FORM_BASE64, FORM_URI, FORM_VALUES } Form;

// A list of these ends with one that has no key.
typedef struct {
    const char *key;
    Form form;
} ForeignField;

typedef struct {
    Scrubber *scrubber;
    Buffer *out;
    Unescaped unescaped;
    Buffer bytes, scrubbed;
} Rescrubbing;

// A string with its quotes, a number or word, or one other byte.
static Slice first_token(Slice json) {
    size_t len = 0;
    if (json.data[0] == '"') {
        for (len = 1; len < json.len && json.data[len] != '"'; len++)
            len += json.data[len] == '\\';
        return slice_take(json, len + 1);
    }
    while (len < json.len && !strchr("\"{}[]:, \n", json.data[len]))
        len++;
    return slice_take(json, len ? len : 1);
}

static Slice text_of(Rescrubbing *work, Slice token) {
    if (token.data[0] != '"')
        return token;
    Slice quoted = {token.data + 1, token.len - 2};
    return escape_undo(ESCAPE_JSON, quoted, &work->unescaped) ? buffer_slice(&work->unescaped.text)
                                                              : quoted;
}

// Only the markers can be what a URI has no room for.
static void write_uri(Buffer *out, Slice uri) {
    for (size_t i = 0; i < uri.len; i++) {
        if ((signed char)uri.data[i] > ' ')
            buffer_append_byte(out, uri.data[i]);
        else
            encoding_write_percent(out, (Slice){uri.data + i, 1}, SPACE_AS_PERCENT);
    }
}

static void write_scalar(Rescrubbing *work, Slice token, Form form) {
    Slice text = text_of(work, token);
    buffer_clear(&work->bytes);
    buffer_clear(&work->scrubbed);
    if (form == FORM_BASE64 && encoding_read_base64(&work->bytes, text))
        text = buffer_slice(&work->bytes);
    scrubber_write_known(work->scrubber, &work->scrubbed, text);
    Slice scrubbed = buffer_slice(&work->scrubbed);
    if (slice_equal(scrubbed, text)) {
        buffer_append(work->out, token);
        return;
    }
    buffer_clear(&work->bytes);
    if (form == FORM_BASE64)
        encoding_write_base64(&work->bytes, scrubbed);
    else if (form == FORM_URI)
        write_uri(&work->bytes, scrubbed);
    json_write_string(work->out, work->bytes.len ? buffer_slice(&work->bytes) : scrubbed);
}

static Form form_of(const ForeignField *fields, Slice quoted_key) {
    while (fields->key && !slice_is((Slice){quoted_key.data + 1, quoted_key.len - 2}, fields->key))
        fields++;
    return fields->form;
}

static bool is_marked_base64(Slice after) {
    return slice_starts_with(after, SLICE(",\"encoding\":\"base64\"")) ||
           slice_starts_with(after, SLICE(",\"_encoding\":\"base64\""));
}

static void rescrub(const ForeignField *fields, Rescrubbing work, Slice json) {
    Form form = FORM_OWN;
    size_t depth = 0; // within a field of FORM_VALUES, where every string and number is foreign
    while (json.len) {
        Slice token = first_token(json);
        json = slice_skip(json, token.len);
        char first = token.data[0];
        bool is_key = first == '"' && slice_starts_with(json, SLICE(":"));
        bool is_scalar = first == '"' || first == '-' || ascii_is_digit(first);
        if (depth) {
            depth = depth + (first == '[') - (first == ']');
            form = depth ? FORM_TEXT : FORM_OWN;
        } else if (is_key) {
            form = form_of(fields, token);
        } else if (form == FORM_VALUES && first == '[') {
            depth = 1;
        }
        if (form != FORM_OWN && is_scalar && (depth || !is_key))
            write_scalar(&work, token, !depth && is_marked_base64(json) ? FORM_BASE64 : form);
        else
            buffer_append(work.out, token);
    }
    escape_free(&work.unescaped);
    buffer_free(&work.bytes);
    buffer_free(&work.scrubbed);
}

void json_rescrub_har(Scrubber *scrubber, Buffer *out, Slice json) {
    static const ForeignField fields[] = {{"name", FORM_TEXT},        {"value", FORM_TEXT},
                                          {"text", FORM_TEXT},        {"mimeType", FORM_TEXT},
                                          {"url", FORM_URI},          {"_url", FORM_TEXT},
                                          {"redirectURL", FORM_TEXT}, {"statusText", FORM_TEXT},
                                          {"_error", FORM_TEXT},      {NULL, FORM_OWN}};
    rescrub(fields, (Rescrubbing){.scrubber = scrubber, .out = out}, json);
}

void json_rescrub_steps(Scrubber *scrubber, Buffer *out, Slice json) {
    static const ForeignField fields[] = {{"error", FORM_TEXT},    {"url", FORM_TEXT},
                                          {"source", FORM_TEXT},   {"text", FORM_TEXT},
                                          {"values", FORM_VALUES}, {NULL, FORM_OWN}};
    rescrub(fields, (Rescrubbing){.scrubber = scrubber, .out = out}, json);
}
