#include "kinds/http/multipart.h"

#include "base/encoding.h"

#include <inttypes.h>
#include <stdlib.h>

// The first content that holds the boundary. `data` is NULL where none does.
static Slice find_clash(const RequestDraft *draft, Slice boundary) {
    for (size_t i = 0; i < draft->fields.count; i++) {
        if (slice_contains(draft->fields.items[i].value, boundary))
            return draft->fields.items[i].value;
    }
    for (size_t i = 0; i < draft->upload_count; i++) {
        if (slice_contains(blob_bytes(draft->uploads[i].bytes), boundary))
            return blob_bytes(draft->uploads[i].bytes);
    }
    return (Slice){0};
}

// The same parts get the same boundary, so a plan sends the same bytes on every run. After a clash
// the next one is a hash of the content that clashed, which that content cannot foresee.
static Slice choose_boundary(const RequestDraft *draft, Arena *arena) {
    for (uint64_t number = 0;;) {
        Slice boundary = arena_format(arena, "vero-boundary-%016" PRIx64, number);
        Slice clash = find_clash(draft, boundary);
        if (!clash.data)
            return boundary;
        number = slice_hash(clash, number);
    }
}

static void write_parameter(Buffer *out, const char *name, Slice value) {
    buffer_format(out, "; %s=\"", name);
    for (size_t i = 0; i < value.len; i++) {
        char c = value.data[i];
        if (c == '"' || c == '\r' || c == '\n')
            encoding_write_percent(out, (Slice){&c, 1}, SPACE_AS_PERCENT);
        else
            buffer_append_byte(out, c);
    }
    buffer_append_byte(out, '"');
}

static void begin_part(Buffer *out, Slice boundary, Slice name) {
    buffer_format(out, "--%.*s\r\nContent-Disposition: form-data", SLICE_ARG(boundary));
    write_parameter(out, "name", name);
}

static void write_field(Buffer *out, Slice boundary, Field field) {
    begin_part(out, boundary, field.name);
    buffer_append_text(out, "\r\n\r\n");
    buffer_append(out, field.value);
    buffer_append_text(out, "\r\n");
}

// Returns where the file's bytes start.
static size_t write_file(Buffer *out, Slice boundary, const Upload *upload) {
    begin_part(out, boundary, upload->field);
    write_parameter(out, "filename", upload->filename);
    buffer_format(out, "\r\nContent-Type: %.*s\r\n\r\n", SLICE_ARG(upload->content_type));
    size_t offset = out->len;
    buffer_append(out, blob_bytes(upload->bytes));
    buffer_append_text(out, "\r\n");
    return offset;
}

static int compare_uploads(const void *left, const void *right) {
    const Upload *a = *(const Upload *const *)left, *b = *(const Upload *const *)right;
    int by_name = slice_compare(a->field, b->field);
    return by_name ? by_name : (a > b) - (a < b);
}

static const Upload **sort_uploads(const RequestDraft *draft, Arena *arena) {
    const Upload **uploads = ARENA_ARRAY(arena, const Upload *, draft->upload_count);
    for (size_t i = 0; i < draft->upload_count; i++)
        uploads[i] = &draft->uploads[i];
    qsort(uploads, draft->upload_count, sizeof *uploads, compare_uploads);
    return uploads;
}

bool multipart_build(Transcript *transcript, const RequestDraft *draft, Arena *scratch,
                     Slice *content_type, Error *error) {
    for (size_t i = 0; i < draft->upload_count; i++) {
        if (!request_check_header(SLICE("Content-Type"), draft->uploads[i].content_type, scratch,
                                  error))
            return false;
    }
    Slice boundary = choose_boundary(draft, scratch);
    *content_type = arena_format(scratch, "multipart/form-data; boundary=%s", boundary.data);

    Buffer body = {0};
    Fields fields = fields_sorted(draft->fields, FIELDS_BY_BYTES, scratch);
    for (size_t i = 0; i < fields.count; i++)
        write_field(&body, boundary, fields.items[i]);
    const Upload **uploads = sort_uploads(draft, scratch);
    BodyFile *files = ARENA_ARRAY(&transcript->arena, BodyFile, draft->upload_count);
    for (size_t i = 0; i < draft->upload_count; i++) {
        size_t offset = write_file(&body, boundary, uploads[i]);
        files[i] = upload_describe(uploads[i], offset, &transcript->arena);
    }
    buffer_format(&body, "--%s--\r\n", boundary.data);
    if (body.overflowed) {
        buffer_free(&body);
        return error_set(error, scratch, "the multipart body is over the limit of %d MiB",
                         BUFFER_DEFAULT_CEILING >> 20);
    }
    transcript->parts->body = body_adopt(&body);
    transcript->parts->files = files;
    transcript->parts->file_count = draft->upload_count;
    return true;
}
