#include "tui/body/content.h"

#include "kinds/http/decode.h"
#include "report/body_text.h"
#include "tui/body/hex_rows.h"
#include "tui/body/json_secret.h"
#include "tui/body/text_rows.h"
#include "tui/body/tree_rows.h"
#include "value/json.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

static void note(Content *content, Role role, Slice words) {
    content->note = words;
    content->note_role = role;
}

static void read_as_json(Content *content) {
    Value value;
    Error error;
    if (json_parse(content->body.bytes, &content->arena, &value, &error)) {
        content->tree = tree_rows_new(content->lens, value);
        content->rows = &content->tree->rows;
    } else {
        note(content, ROLE_ERRORED,
             arena_format(&content->arena, "not valid JSON: %.*s", SLICE_ARG(error.message)));
    }
}

static void choose_form(Content *content, Body kept, Fields headers) {
    content->size = kept.size;
    if (kept.logged && kept.logged->is_cut) {
        note(content, ROLE_ERRORED,
             kept.bytes.len ? SLICE("cut at the log's cap") : SLICE("left out of the log"));
        if (kept.bytes.len == 0)
            return;
    } else if (body_is_partial(kept)) {
        note(content, ROLE_ERRORED, SLICE("dropped to stay within the memory budget"));
        return;
    }
    if (kept.size == 0) {
        if (!content->note.len)
            note(content, ROLE_MUTED, SLICE("empty"));
        return;
    }
    if (!content->note.len && decode_is_json(headers))
        read_as_json(content);
    if (!content->rows)
        content->rows = body_text_is_binary(content->body)
                            ? hex_rows_new(content->lens, content->body)
                            : text_rows_new(content->lens, content->body, ROLE_TEXT);
}

static void read_request(Content *content, const Part *request) {
    Buffer storage = {0};
    content->body = body_text_of_request(request, &storage);
    // What stands in for a file is not JSON, whatever the file is.
    Fields headers = request->file_count ? (Fields){0} : request->fields;
    if (storage.data)
        content->body.bytes = buffer_finish(&storage, &content->arena);
    if (!request->has_body)
        note(content, ROLE_MUTED, SLICE("none"));
    choose_form(content, request->body, headers);
}

static void read_response(Content *content, const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    content->body = body_text_of_response(transcript);
    content->wire_size = response->decoded ? response->wire_size : 0;
    if (transcript->outcome.code == 0)
        note(content, ROLE_MUTED, SLICE("no response"));
    else if (response->truncated)
        note(content, ROLE_ERRORED,
             arena_format(&content->arena, "cut at the %d MiB cap", TRANSCRIPT_MAX_BODY / MIB));
    else if (transcript->failure.kind != FAILURE_NONE && transcript->failure.kind != FAILURE_DECODE)
        note(content, ROLE_ERRORED, SLICE("incomplete: the response broke off"));
    choose_form(content, response->body, response->fields);
}

void content_init(Content *content, const Transcript *transcript, Side side, const Lens *lens) {
    *content = (Content){.lens = lens};
    if (!transcript)
        note(content, ROLE_MUTED, SLICE("nothing was sent"));
    else if (side == SIDE_REQUEST)
        read_request(content, transcript_request(transcript));
    else
        read_response(content, transcript);
}

void content_free(Content *content) {
    if (content->rows)
        content->rows->type->free(content->rows);
    arena_free(&content->arena);
}

bool content_follow_secrets(Content *content, Scrubber *scrubber) {
    if (!content->tree ||
        (content->secrets_version == scrubber_version(scrubber) && !content->body.key.len))
        return false;
    content->secrets_version = scrubber_version(scrubber);
    if (!json_secret_spans_values(scrubber, content->body))
        return false;
    content->rows->type->free(content->rows);
    content->tree = NULL;
    content->rows = text_rows_new(content->lens, content->body, ROLE_TEXT);
    note(content, ROLE_MUTED,
         content->body.key.len ? SLICE("strings hidden: a secret result could not be read")
                               : SLICE("shown as text: a secret spans JSON values"));
    return true;
}

static void write_size(Buffer *out, size_t size) {
    if (size < KIB)
        buffer_format(out, "%zu B", size);
    else if (size < MIB)
        buffer_format(out, "%.1f KiB", (double)size / KIB);
    else
        buffer_format(out, "%.1f MiB", (double)size / MIB);
}

static void write_sizes(const Content *content, Buffer *out) {
    write_size(out, content->size);
    if (content->wire_size) {
        buffer_append_text(out, " (gzip ");
        write_size(out, content->wire_size);
        buffer_append_text(out, ")");
    }
}

void content_draw_summary(const Content *content, Scrubber *scrubber, Pen *pen) {
    enum { GAP = 3, LEAST_TYPE = 4 };
    Buffer sizes = {0}, scrubbed = {0};
    write_sizes(content, &sizes);
    scrubber_write_text(scrubber, &scrubbed, content->body.content_type);
    Slice parameters = buffer_slice(&scrubbed), type = slice_trim(slice_split(&parameters, ';'));
    int room = pen_room(pen) - (int)sizes.len - GAP;
    // "json" says more than "application/…".
    if (cell_width(type, room) > room)
        slice_split(&type, '/');
    int width = cell_width(type, room);
    if (type.len && room >= LEAST_TYPE) {
        Pen column = pen_column(pen, width < room ? width : room);
        pen_text(&column, ROLE_MUTED, type);
        pen_skip(pen, GAP);
    }
    pen_format(pen, ROLE_MUTED, "%.*s", SLICE_ARG(buffer_slice(&sizes)));
    const Value *root = content->tree ? &content->tree->value : NULL;
    buffer_clear(&sizes);
    if (root && root->kind == VALUE_LIST)
        buffer_format(&sizes, "   %u item%s", root->len, root->len == 1 ? "" : "s");
    if ((int)sizes.len <= pen_room(pen))
        pen_format(pen, ROLE_MUTED, "%.*s", SLICE_ARG(buffer_slice(&sizes)));
    buffer_free(&sizes);
    buffer_free(&scrubbed);
}
