#include "log/log_body.h"

#include "base/encoding.h"
#include "report/body_text.h"

// Enough past the cap to end on a whole character or «marker».
enum { READ_AHEAD = 128 };

// What could hide a secret from the scrubber is left out, unless the text output shows it too.
static size_t cap_for(TypedBody body, Fields headers, size_t cap) {
    bool is_opaque = slice_starts_with(body.bytes, SLICE("\x1f\x8b")) ||
                     body_text_is_opaque(body, fields_find(headers, SLICE("content-encoding")));
    return is_opaque && body_text_is_binary(body) ? 0 : cap;
}

static void write_digest(LogLine *line, Slice bytes) {
    log_line_open(line, "binary", '{');
    log_line_number(line, "size", bytes.len);
    encoding_write_sha256(log_line_scratch(line), bytes);
    log_line_scrubbed(line, "sha256");
    log_line_close(line, '}');
}

static void write_content(LogLine *line, TypedBody body, size_t size, size_t cap) {
    Buffer *scrubbed = log_line_scratch(line);
    bool whole = scrubber_write_body(line->scrubber, scrubbed, body, cap + READ_AHEAD);
    Slice kept = cap ? printer_cut(buffer_slice(scrubbed), cap) : SLICE("");
    bool is_cut = !whole || kept.len < scrubbed->len;
    bool is_altered = is_cut || body.bytes.len != size || !slice_equal(kept, body.bytes);
    log_line_number(line, "size", size);
    log_line_bytes(line, "content", kept);
    log_line_flag(line, "cut", is_cut);
    log_line_flag(line, "altered", is_altered);
    if (is_altered && body_text_is_binary(body))
        write_digest(line, body.bytes);
}

static void write_files(LogLine *line, const Part *request) {
    log_line_open(line, "files", '[');
    for (size_t i = 0; i < request->file_count; i++) {
        const BodyFile *file = &request->files[i];
        log_line_open(line, NULL, '{');
        log_line_text(line, "path", file->path);
        log_line_text(line, "location", file->location);
        log_line_number(line, "size", file->size);
        log_line_text(line, "sha256", file->sha256);
        log_line_close(line, '}');
    }
    log_line_close(line, ']');
}

void log_body_write_request(LogLine *line, const Part *request, size_t cap) {
    if (!request->has_body)
        return;
    Buffer storage = {0};
    TypedBody body = body_text_of_request(request, &storage);
    log_line_open(line, "body", '{');
    write_content(line, body, request->body.size, cap_for(body, request->fields, cap));
    if (request->file_count)
        write_files(line, request);
    log_line_close(line, '}');
    buffer_free(&storage);
}

void log_body_write_response(LogLine *line, const Transcript *transcript, size_t cap) {
    const Part *response = transcript_response(transcript);
    if (response->body.size == 0)
        return;
    TypedBody body = body_text_of_response(transcript);
    Fields undecoded = response->decoded ? (Fields){0} : response->fields;
    log_line_open(line, "body", '{');
    write_content(line, body, response->body.size, cap_for(body, undecoded, cap));
    log_line_close(line, '}');
}

static LoggedBody *read_alteration(LogField body) {
    LoggedBody *logged = ARENA_NEW(&body.reading->arena, LoggedBody);
    logged->is_cut = log_field_flag(log_field(body, "cut"));
    LogField binary = log_field(body, "binary");
    logged->binary_size = log_field_number(log_field(binary, "size"), LOG_MAX_SIZE);
    LogField digest = log_field(binary, "sha256");
    Slice hex = log_field_text(digest);
    for (size_t i = 0; i < hex.len; i++)
        if (log_field_check(digest,
                            i + 1 < sizeof logged->sha256 && encoding_hex_digit(hex.data[i]) >= 0))
            logged->sha256[i] = hex.data[i];
    return logged;
}

Body log_body_read(LogField body) {
    Body read = {.bytes = log_field_text(log_field(body, "content")),
                 .size = log_field_number(log_field(body, "size"), LOG_MAX_SIZE)};
    if (read.bytes.len != read.size || log_field_flag(log_field(body, "altered")))
        read.logged = read_alteration(body);
    return read;
}

// Points the file at its «file …» in the text from `from` on, if the cap has left that.
static bool place_file(BodyFile *file, Slice text, size_t from) {
    const Slice opening = SLICE("«file "), closing = SLICE("»");
    size_t digest = file->sha256.len ? slice_find(slice_skip(text, from), file->sha256) : SIZE_MAX;
    if (digest == SLICE_NOT_FOUND)
        return false;
    size_t start = from + digest, end = start + file->sha256.len + closing.len;
    while (start > from && !slice_starts_with(slice_skip(text, start), opening))
        start--;
    file->offset = start;
    file->size = end - start;
    return end <= text.len;
}

void log_body_read_request(LogField body, Part *request) {
    request->has_body = log_field_is_there(body);
    request->body = log_body_read(body);
    LogField list = log_field(body, "files");
    uint32_t count = log_field_length(list);
    if (count == 0)
        return;
    LoggedBody *logged = read_alteration(body);
    BodyFile *files = ARENA_ARRAY(&body.reading->arena, BodyFile, count);
    request->body.logged = logged;
    request->files = files;
    for (size_t from = 0; request->file_count < count; request->file_count++) {
        LogField fields = log_field_item(list, (uint32_t)request->file_count);
        BodyFile *file = &files[request->file_count];
        file->path = log_field_text(log_field(fields, "path"));
        file->location = log_field_text(log_field(fields, "location"));
        file->sha256 = log_field_text(log_field(fields, "sha256"));
        if (!place_file(file, request->body.bytes, from)) {
            logged->is_cut = true;
            return;
        }
        from = file->offset + file->size;
    }
}
