#include "tui/exchange/detail_copy.h"

#include "tui/body/json_secret.h"
#include "value/json.h"

#define EQUALS SLICE(" = ")

static bool is_header(const Detail *detail) {
    return detail->kind == DETAIL_REQUEST_HEADER || detail->kind == DETAIL_RESPONSE_HEADER;
}

static bool is_plain(const ExplanationLine *reading) {
    return reading->piece_count == 2 && slice_ends_with(reading->pieces[0].text, EQUALS);
}

bool detail_copy_is_cut(const ExplanationLine *reading) {
    return is_plain(reading) && slice_contains(reading->pieces[1].text, SLICE("…"));
}

static void write_piece(const Piece *piece, Scrubber *scrubber, Buffer *out) {
    Buffer json = {0};
    scrubber_write_value(scrubber, &json, piece->key, piece->text);
    json_secret_write_bare(out, buffer_slice(&json));
    buffer_free(&json);
}

static bool write_first_value(const ExplanationLine *reading, Scrubber *scrubber, Buffer *out) {
    for (uint32_t i = 0; i < reading->piece_count; i++) {
        if (reading->pieces[i].kind == PIECE_VALUE) {
            write_piece(&reading->pieces[i], scrubber, out);
            return true;
        }
    }
    return false;
}

// The words of a paragraph, which the screen may be showing with their secrets.
static void write_scrubbed(const Detail *detail, const Focus *focus, Scrubber *scrubber,
                           Buffer *out) {
    Details details = {0};
    details_build(&details, focus, scrubber, false);
    size_t index = details_find(&details, detail);
    if (index < details.list.count)
        buffer_append(out, details_text(&details, &details.list.items[index]));
    details_free(&details);
}

bool detail_copy_value(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out) {
    const ExplanationLine *reading = details_reading(detail, focus);
    if (reading)
        return write_first_value(reading, scrubber, out);
    if (is_header(detail))
        scrubber_write_header(scrubber, out, details_header(detail, focus));
    else if (detail->kind == DETAIL_ERROR || detail->kind == DETAIL_STATUSES)
        write_scrubbed(detail, focus, scrubber, out);
    return out->len > 0;
}

static void write_reading_path(const ExplanationLine *reading, Buffer *path) {
    if (is_plain(reading)) {
        Slice words = reading->pieces[0].text;
        buffer_append(path, slice_take(words, words.len - EQUALS.len));
        return;
    }
    if (reading->response >= 0)
        buffer_format(path, "responses[%d]%s", reading->response, reading->in_body ? "." : "");
    if (reading->in_body) {
        buffer_append_text(path, "body");
        path_write(path, reading->path);
    }
}

static void write_header_path(const Detail *detail, const Focus *focus, Scrubber *scrubber,
                              Buffer *out) {
    Buffer line = {0};
    write_scrubbed(detail, focus, scrubber, &line);
    Slice rest = buffer_slice(&line);
    buffer_append_text(out,
                       detail->kind == DETAIL_REQUEST_HEADER ? "request.headers[" : "headers[");
    json_write_string(out, slice_split(&rest, ':'));
    buffer_append_byte(out, ']');
    buffer_free(&line);
}

bool detail_copy_path(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out) {
    const ExplanationLine *reading = details_reading(detail, focus);
    if (is_header(detail)) {
        write_header_path(detail, focus, scrubber, out);
    } else if (reading) {
        Buffer path = {0};
        write_reading_path(reading, &path);
        scrubber_write_text(scrubber, out, buffer_slice(&path));
        buffer_free(&path);
    }
    return out->len > 0;
}
