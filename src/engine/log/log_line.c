#include "log/log_line.h"

#include "base/encoding.h"
#include "base/text.h"
#include "value/json.h"
#include "value/json_string.h"

void log_line_free(LogLine *line) {
    buffer_free(&line->out);
    buffer_free(&line->scratch);
}

static void write_quoted(Buffer *out, Slice plain) {
    char *at = buffer_reserve(out, plain.len + 2);
    if (!at)
        return;
    at[0] = at[plain.len + 1] = '"';
    memcpy(at + 1, plain.data, plain.len);
    out->len += plain.len + 2;
}

static void write_key(LogLine *line, const char *key) {
    Buffer *out = &line->out;
    char last = out->data[out->len - 1];
    if (last != '{' && last != '[')
        buffer_append_byte(out, ',');
    if (key) {
        write_quoted(out, slice_of(key));
        buffer_append_byte(out, ':');
    }
}

void log_line_begin(LogLine *line, const char *type) {
    buffer_append(&line->out, SLICE("{\"type\":"));
    write_quoted(&line->out, slice_of(type));
}

void log_line_end(LogLine *line) {
    buffer_append(&line->out, SLICE("}\n"));
}

void log_line_open(LogLine *line, const char *key, char bracket) {
    write_key(line, key);
    buffer_append_byte(&line->out, bracket);
}

void log_line_close(LogLine *line, char bracket) {
    buffer_append_byte(&line->out, bracket);
}

void log_line_number(LogLine *line, const char *key, uint64_t number) {
    write_key(line, key);
    buffer_append_unsigned(&line->out, number);
}

void log_line_count(LogLine *line, const char *key, uint64_t count) {
    if (count)
        log_line_number(line, key, count);
}

void log_line_flag(LogLine *line, const char *key, bool flag) {
    if (!flag)
        return;
    write_key(line, key);
    buffer_append(&line->out, SLICE("true"));
}

void log_line_name(LogLine *line, const char *key, LogNames *names, unsigned value) {
    write_key(line, key);
    write_quoted(&line->out, slice_of(names(value)));
}

void log_line_fingerprint(LogLine *line, const char *key, uint64_t fingerprint) {
    uint64_t ordered = htobe64(fingerprint);
    log_line_open(line, key, '"');
    encoding_write_hex(&line->out, (Slice){(const char *)&ordered, sizeof ordered});
    log_line_close(line, '"');
}

void log_line_bytes(LogLine *line, const char *key, Slice bytes) {
    write_key(line, key);
    bytes = bytes.len ? bytes : SLICE("");
    const char *end = bytes.data + bytes.len;
    if (json_string_run(bytes.data, end, JSON_RUN_ASCII) == end) {
        write_quoted(&line->out, bytes);
    } else if (text_is_utf8(bytes)) {
        json_write_string(&line->out, bytes);
    } else {
        buffer_append(&line->out, SLICE("{\"base64\":\""));
        encoding_write_base64(&line->out, bytes);
        buffer_append(&line->out, SLICE("\"}"));
    }
}

void log_line_text(LogLine *line, const char *key, Slice text) {
    if (key && !text.len)
        return;
    scrubber_write_text(line->scrubber, log_line_scratch(line), text);
    log_line_scrubbed(line, key);
}

Buffer *log_line_scratch(LogLine *line) {
    buffer_clear(&line->scratch);
    return &line->scratch;
}

void log_line_scrubbed(LogLine *line, const char *key) {
    log_line_bytes(line, key, buffer_slice(&line->scratch));
}
