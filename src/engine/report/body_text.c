#include "report/body_text.h"

#include "base/encoding.h"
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

TypedBody body_text_of_request(const Request *request, Buffer *storage) {
    Slice bytes = request->body.bytes;
    TypedBody body = {fields_find(request->headers, SLICE("content-type")), bytes,
                      bytes.len < request->body.size};
    if (request->file_count == 0)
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

TypedBody body_text_of_response(const Exchange *exchange) {
    const Response *response = &exchange->response;
    bool broke_off = exchange->failure.kind != FAILURE_NONE;
    return (TypedBody){fields_find(response->headers, SLICE("content-type")), response->body.bytes,
                       response->truncated || broke_off ||
                           response->body.bytes.len < response->body.size};
}

bool body_text_is_binary(TypedBody body) {
    Slice sample = text_cut(body.bytes, SHOWN_SIZE);
    size_t unreadable = 0;
    bool utf8 = text_is_utf8(sample);
    for (size_t i = 0; i < sample.len; i++)
        unreadable += sample.data[i] == '\0' || (!utf8 && (sample.data[i] & 0x80));
    bool declared_text = slice_equal_caseless(slice_take(body.content_type, 5), SLICE("text/")) ||
                         slice_contains(body.content_type, SLICE("json"));
    return unreadable > (declared_text ? sample.len / 4 : 0);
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

void body_text_print(Printer *printer, const char *mark, TypedBody body, size_t size) {
    if (body.bytes.len == 0)
        return;
    if (body_text_is_binary(body)) {
        print_mark(printer, mark, true);
        write_stand_in(printer->out, SLICE("binary"), SLICE(""), body.bytes.len);
        encoding_write_sha256(printer->out, body.bytes);
        printer_words(printer, "»\n");
        return;
    }
    Buffer *scrubbed = printer_scratch(printer);
    bool whole = scrubber_write_body(printer->scrubber, scrubbed, body, SHOWN_SIZE + READ_AHEAD);
    Slice shown = printer_cut(buffer_slice(scrubbed), SHOWN_SIZE);
    print_lines(printer, mark, shown);
    if (!whole || shown.len < scrubbed->len) {
        printer_words(printer, "… (cut at 2 KiB of ");
        buffer_append_unsigned(printer->out, size);
        printer_words(printer, " bytes)");
    }
    printer_words(printer, "\n");
}
