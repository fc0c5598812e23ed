#include "report/body_text.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"

enum { SHOWN_SIZE = 2048, READ_AHEAD = 128 };

static void write_stand_in(Buffer *out, Slice kind, Slice path, size_t size) {
    buffer_append(out, SLICE("«"));
    buffer_append(out, kind);
    buffer_append(out, path);
    buffer_append(out, SLICE(", "));
    buffer_append_unsigned(out, size);
    buffer_append(out, SLICE(" bytes, sha256 "));
}

TypedBody body_text_of_request(const Part *request, Buffer *storage) {
    Slice bytes = request->body.bytes;
    TypedBody body = {fields_find(request->fields, SLICE("content-type")), bytes,
                      .cut = body_is_partial(request->body)};
    if (request->file_count == 0 || request->body.logged)
        return body;
    size_t copied = 0;
    for (const BodyFile *file = request->files; file < request->files + request->file_count;
         file++) {
        buffer_append(storage, slice_skip(slice_take(bytes, file->offset), copied));
        write_stand_in(storage, SLICE("file "), file->path, file->size);
        buffer_append(storage, file->sha256);
        buffer_append(storage, SLICE("»"));
        copied = file->offset + file->size;
    }
    buffer_append(storage, slice_skip(bytes, copied));
    body.bytes = buffer_slice(storage);
    return body;
}

TypedBody body_text_of_part(const Transcript *transcript, const Part *part, Buffer *storage) {
    if (part->direction == DIRECTION_SENT)
        return body_text_of_request(part, storage);
    bool broke_off = transcript->failure.kind != FAILURE_NONE;
    return (TypedBody){fields_find(part->fields, SLICE("content-type")), part->body.bytes,
                       part->truncated || broke_off || body_is_partial(part->body),
                       transcript->hides_strings ? SECRET_NAME_ALL : SLICE("")};
}

TypedBody body_text_of_response(const Transcript *transcript) {
    return body_text_of_part(transcript, transcript_response(transcript), NULL);
}

bool body_text_is_binary(TypedBody body) {
    Slice sample = text_cut(body.bytes, SHOWN_SIZE);
    size_t unreadable = 0;
    bool utf8 = text_is_utf8(sample);
    for (size_t i = 0; i < sample.len; i++)
        unreadable += sample.data[i] == '\0' || (!utf8 && (sample.data[i] & 0x80));
    bool declared_text = slice_starts_with_caseless(body.content_type, SLICE("text/")) ||
                         slice_contains(body.content_type, SLICE("json"));
    return unreadable > (declared_text ? sample.len / 4 : 0);
}

bool body_text_is_opaque(TypedBody body, Slice content_encoding) {
    Slice type = body.content_type;
    for (size_t i = 0; i < type.len; i++) {
        Slice word = slice_take(slice_skip(type, i), SLICE("utf-16").len);
        if (slice_is_caseless(word, "utf-16") || slice_is_caseless(word, "utf-32"))
            return true;
    }
    return (content_encoding.len && !slice_is_caseless(content_encoding, "identity")) ||
           saved_text_utf16(body.bytes);
}

static void print_mark(Printer *printer, const char *mark, bool space) {
    printer_styled(printer, STYLE_ASIDE, mark);
    if (space)
        printer_words(printer, " ");
}

// Leaves the last line open.
static void print_lines(Printer *printer, const char *mark, Slice text) {
    if (slice_ends_with(text, SLICE("\n")))
        text.len -= slice_ends_with(text, SLICE("\r\n")) ? 2 : 1;
    for (;;) {
        Slice line = slice_split(&text, '\n');
        if (text.data && slice_ends_with(line, SLICE("\r")))
            line.len--;
        print_mark(printer, mark, line.len > 0);
        text_write_visible(printer->out, line);
        if (!text.data)
            return;
        printer_words(printer, "\n");
    }
}

static void print_binary(Printer *printer, const char *mark, Slice bytes,
                         const LoggedBody *logged) {
    print_mark(printer, mark, true);
    write_stand_in(printer->out, SLICE("binary"), SLICE(""),
                   logged ? logged->binary_size : bytes.len);
    if (logged)
        printer_words(printer, logged->sha256);
    else
        encoding_write_sha256(printer->out, bytes);
    printer_words(printer, "»\n");
}

static void print_cut(Printer *printer, const char *where, size_t size) {
    buffer_format(printer->out, "… (cut at %s of %zu bytes)", where, size);
}

void body_text_print(Printer *printer, const char *mark, TypedBody body, Body kept) {
    bool is_cut_by_log = kept.logged && kept.logged->is_cut;
    if (body.bytes.len == 0 && !is_cut_by_log)
        return;
    if (kept.logged ? kept.logged->binary_size > 0 : body_text_is_binary(body)) {
        print_binary(printer, mark, body.bytes, kept.logged);
        return;
    }
    Buffer *scrubbed = printer_scratch(printer);
    bool whole = scrubber_write_body(printer->scrubber, scrubbed, body, SHOWN_SIZE + READ_AHEAD);
    Slice shown = printer_cut(buffer_slice(scrubbed), SHOWN_SIZE);
    if (shown.len)
        print_lines(printer, mark, shown);
    else
        print_mark(printer, mark, true);
    if (!whole || shown.len < scrubbed->len)
        print_cut(printer, "2 KiB", kept.size);
    else if (is_cut_by_log)
        print_cut(printer, "the log's cap", kept.size);
    printer_words(printer, "\n");
}
