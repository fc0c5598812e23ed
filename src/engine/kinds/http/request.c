#include "kinds/http/request.h"

#include "base/encoding.h"
#include "base/text.h"
#include "kinds/http/digest.h"
#include "kinds/http/url.h"

#include <inttypes.h>
#include <stdlib.h>

// What a request says of the file, whose bytes start at `offset` in its body.
static BodyFile upload_describe(const Upload *upload, size_t offset, Arena *arena) {
    return (BodyFile){
        .path = arena_copy(arena, upload->path),
        .sha256 = arena_copy(arena, upload->sha256),
        .offset = offset,
        .size = blob_bytes(upload->bytes).len,
        .location = arena_copy(arena, upload->location),
    };
}

static Slice content_of(const Upload *upload) {
    return upload->bytes ? blob_bytes(upload->bytes) : upload->text;
}

// The first content that holds the boundary. `data` is NULL where none does.
static Slice find_clash(const RequestDraft *draft, Slice boundary) {
    for (size_t i = 0; i < draft->fields.count; i++) {
        if (slice_contains(draft->fields.items[i].value, boundary))
            return draft->fields.items[i].value;
    }
    for (size_t i = 0; i < draft->upload_count; i++) {
        if (slice_contains(content_of(&draft->uploads[i]), boundary))
            return content_of(&draft->uploads[i]);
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

// Returns where its content starts.
static size_t write_part(Buffer *out, Slice boundary, const Upload *upload) {
    buffer_format(out, "--%.*s\r\nContent-Disposition: form-data", SLICE_ARG(boundary));
    write_parameter(out, "name", upload->field);
    if (upload->filename.data)
        write_parameter(out, "filename", upload->filename);
    if (upload->content_type.data)
        buffer_format(out, "\r\nContent-Type: %.*s", SLICE_ARG(upload->content_type));
    buffer_append_text(out, "\r\n\r\n");
    size_t offset = out->len;
    buffer_append(out, content_of(upload));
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
    if (!draft->keeps_order)
        qsort(uploads, draft->upload_count, sizeof *uploads, compare_uploads);
    return uploads;
}

// multipart/form-data as browsers write it: the draft's fields and then its files. `content_type`
// and any error are in `scratch`.
static bool multipart_build(Transcript *transcript, const RequestDraft *draft, Arena *scratch,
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
        write_part(&body, boundary,
                   &(Upload){.field = fields.items[i].name, .text = fields.items[i].value});
    const Upload **uploads = sort_uploads(draft, scratch);
    BodyFile *files = ARENA_ARRAY(&transcript->arena, BodyFile, draft->upload_count);
    size_t file_count = 0;
    for (size_t i = 0; i < draft->upload_count; i++) {
        size_t offset = write_part(&body, boundary, uploads[i]);
        if (uploads[i]->bytes)
            files[file_count++] = upload_describe(uploads[i], offset, &transcript->arena);
    }
    buffer_format(&body, "--%s--\r\n", boundary.data);
    if (body.overflowed) {
        buffer_free(&body);
        return error_set(error, scratch, "the multipart body is over the limit of %d MiB",
                         BUFFER_DEFAULT_CEILING >> 20);
    }
    transcript->parts->body = body_adopt(&body);
    transcript->parts->files = files;
    transcript->parts->file_count = file_count;
    return true;
}

// Accept-Encoding, User-Agent, Content-Type, Authorization and Cookie.
enum { MOST_ADDED_HEADERS = 5 };
enum { SCRATCH_WORDS = 256 };

typedef struct {
    Field *items;
    size_t count;
} HeaderList;

static HeaderList header_list_with_room(size_t count, Arena *arena) {
    return (HeaderList){.items = arena_alloc(arena, (count + MOST_ADDED_HEADERS) * sizeof(Field))};
}

static bool is_token(Slice text) {
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_alnum(text.data[i]) && !ascii_is_one_of(text.data[i], "-!#$%&'*+.^_`|~"))
            return false;
    }
    return text.len > 0;
}

// NULL where the header may be sent.
static const char *header_fault(Field header) {
    if (!is_token(header.name))
        return "must be named with letters, digits and !#$%&'*+-.^_`|~ only";
    if (slice_is_caseless(header.name, "Content-Length") ||
        slice_is_caseless(header.name, "Transfer-Encoding"))
        return "cannot be set by a plan: vero sends the body's own length";
    for (size_t i = 0; i < header.value.len; i++) {
        char c = header.value.data[i];
        if (c == '\r' || c == '\n' || c == '\0')
            return "has a CR, LF or NUL in its value";
    }
    return NULL;
}

bool request_check_header(Slice name, Slice value, Arena *arena, Error *error) {
    const char *fault = header_fault((Field){name, value});
    if (!fault)
        return true;
    Buffer shown = {0};
    text_write_visible(&shown, name);
    return error_set(error, arena, "header \"%s\" %s", buffer_finish(&shown, arena).data, fault);
}

bool request_check_url(Slice url, Arena *arena, Error *error) {
    Url parts;
    return target_parse(url, (Fields){0}, arena, &parts, error);
}

Resend request_resend(const Transcript *transcript) {
    return transcript->kind_data ? *(const Resend *)transcript->kind_data : (Resend){0};
}

Resend *request_own_resend(Transcript *transcript) {
    if (!transcript->kind_data)
        transcript->kind_data = ARENA_NEW(&transcript->arena, Resend);
    return transcript->kind_data;
}

// Makes one Cookie header of the plan's own and the jar's, in that order.
static void add_cookies(Transcript *transcript, HeaderList *headers, const CookieJar *jar,
                        Arena *scratch) {
    Buffer from_jar = {0};
    cookie_jar_write_header(jar, transcript, &from_jar);
    if (!from_jar.len)
        return;
    Buffer value = {0};
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        Field header = headers->items[i];
        if (!slice_is_caseless(header.name, "Cookie"))
            headers->items[kept++] = header;
        else if (header.value.len)
            buffer_format(&value, "%.*s; ", SLICE_ARG(header.value));
    }
    request_own_resend(transcript)->jar_len = from_jar.len + (value.len ? strlen("; ") : 0);
    buffer_append(&value, buffer_slice(&from_jar));
    buffer_free(&from_jar);
    headers->items[kept] = (Field){SLICE("Cookie"), buffer_finish(&value, scratch)};
    headers->count = kept + 1;
}

static void set_headers(Transcript *transcript, HeaderList headers, const CookieJar *jar,
                        Arena *scratch) {
    if (jar)
        add_cookies(transcript, &headers, jar, scratch);
    Fields all = {headers.items, headers.count};
    transcript->parts->fields =
        fields_copy(fields_sorted(all, FIELDS_WITHOUT_CASE, scratch), &transcript->arena);
}

static bool take_own_headers(const RequestDraft *draft, HeaderList *headers, Arena *scratch,
                             Error *error) {
    size_t hosts = 0;
    for (size_t i = 0; i < draft->headers.count; i++) {
        Field header = draft->headers.items[i];
        if (!request_check_header(header.name, header.value, scratch, error))
            return false;
        // A default Content-Type may reach a multipart step, whose own names the boundary.
        bool yields =
            draft->body_kind == BODY_MULTIPART && slice_is_caseless(header.name, "Content-Type");
        if (!header.value.data || yields)
            continue;
        if (slice_is_caseless(header.name, "Host") && ++hosts > 1)
            return error_set(error, scratch, "header \"Host\" can have one value only");
        // White space around a value is no part of it in HTTP/1.1, and an error in HTTP/2.
        headers->items[headers->count++] = (Field){header.name, slice_trim(header.value)};
    }
    return true;
}

static void add_default(HeaderList *headers, const RequestDraft *draft, Slice name, Slice value) {
    if (value.data && !fields_find(draft->headers, name).data)
        headers->items[headers->count++] = (Field){name, value};
}

static void set_file_body(Transcript *transcript, const Upload *upload) {
    Slice bytes = blob_bytes(upload->bytes);
    BodyFile file = upload_describe(upload, 0, &transcript->arena);
    transcript->parts->body = (Body){bytes, blob_retain(upload->bytes), .size = bytes.len};
    transcript->parts->files = ARENA_COPY_ARRAY(&transcript->arena, &file, 1);
    transcript->parts->file_count = 1;
}

static bool set_body(Transcript *transcript, const RequestDraft *draft, HeaderList *headers,
                     Arena *scratch, Error *error) {
    Part *request = transcript->parts;
    request->has_body = draft->body_kind != BODY_NONE;
    Field type = {.name = SLICE("Content-Type")};
    switch (draft->body_kind) {
    case BODY_NONE:
        break;
    case BODY_TEXT:
        request->body = body_copy(draft->text, &transcript->arena);
        break;
    case BODY_JSON:
        request->body = body_copy(draft->text, &transcript->arena);
        type.value = SLICE("application/json");
        break;
    case BODY_FORM:
        request->body = body_copy(form_encode(draft->fields, scratch), &transcript->arena);
        type.value = SLICE("application/x-www-form-urlencoded");
        break;
    case BODY_FILE:
        set_file_body(transcript, draft->uploads);
        type.value = SLICE("application/octet-stream");
        break;
    case BODY_MULTIPART:
        if (!multipart_build(transcript, draft, scratch, &type.value, error))
            return false;
        headers->items[headers->count++] = type;
        return true;
    }
    add_default(headers, draft, type.name, type.value);
    return true;
}

static bool build(Transcript *transcript, const RequestDraft *draft, const CookieJar *jar,
                  Arena *scratch, Error *error) {
    transcript_add_part(transcript, DIRECTION_SENT);
    transcript->timing.connects = true;
    Url url;
    HeaderList headers = header_list_with_room(draft->headers.count, scratch);
    if (!target_parse(draft->url, draft->query, scratch, &url, error) ||
        !take_own_headers(draft, &headers, scratch, error) ||
        !set_body(transcript, draft, &headers, scratch, error))
        return false;
    transcript->verb = arena_copy(&transcript->arena, draft->method);
    transcript->target = url_join(&url, &transcript->arena);
    transcript_add_note(transcript, NOTE_WITHHELD, draft->withheld);
    add_default(&headers, draft, SLICE("Accept-Encoding"), SLICE("gzip"));
    add_default(&headers, draft, SLICE("Authorization"), target_authorization(&url, scratch));
    add_default(&headers, draft, SLICE("User-Agent"), SLICE("vero"));
    set_headers(transcript, headers, jar, scratch);
    if (draft->signs_with && draft->signs_with->kind == AUTH_DIGEST)
        digest_expect(transcript, draft->signs_with);
    else if (draft->signs_with)
        sigv4_sign(transcript, draft->signs_with);
    return true;
}

bool request_build(Transcript *transcript, const RequestDraft *draft, const CookieJar *jar,
                   Error *error) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    bool built = build(transcript, draft, jar, &scratch, error);
    if (!built)
        error->message = arena_copy(&transcript->arena, error->message);
    arena_free(&scratch);
    return built;
}

void request_derive(Transcript *transcript, const Transcript *model, const CookieJar *jar) {
    const Part *sent = transcript_request(model);
    size_t jar_len = request_resend(model).jar_len;
    transcript->verb = arena_copy(&transcript->arena, model->verb);
    transcript->target = arena_copy(&transcript->arena, model->target);
    transcript->timing.connects = true;
    transcript_add_note(transcript, NOTE_WITHHELD, fields_find(model->notes, NOTE_WITHHELD));
    part_share_body(transcript_add_part(transcript, DIRECTION_SENT), sent, &transcript->arena);

    Arena scratch = {0};
    HeaderList headers = header_list_with_room(sent->fields.count, &scratch);
    for (size_t i = 0; i < sent->fields.count; i++) {
        Field header = sent->fields.items[i];
        if (request_resend(model).answers_challenge &&
            slice_is_caseless(header.name, "Authorization"))
            continue;
        if (jar_len && slice_is_caseless(header.name, "Cookie")) {
            header.value.len -= jar_len;
            if (!header.value.len)
                continue;
        }
        headers.items[headers.count++] = header;
    }
    set_headers(transcript, headers, jar, &scratch);
    arena_free(&scratch);
}

void request_repeat(Transcript *transcript, const Transcript *earlier, const CookieJar *jar) {
    request_derive(transcript, earlier, jar);
    sigv4_sign_like(transcript, earlier);
    digest_expect_like(transcript, earlier);
}

// As in net/http, these methods state a length of 0 where they have no body.
bool request_states_length(const Transcript *transcript) {
    return transcript_request(transcript)->has_body || slice_is(transcript->verb, "POST") ||
           slice_is(transcript->verb, "PUT") || slice_is(transcript->verb, "PATCH");
}

bool request_is_method(Slice method) {
    for (size_t i = 0; i < method.len; i++) {
        char c = method.data[i];
        if ((c < 'A' || c > 'Z') && (i == 0 || c != '-'))
            return false;
    }
    return method.len > 0;
}

static bool may_start(Slice start, Slice scheme) {
    return slice_starts_with_caseless(start, slice_take(scheme, start.len));
}

bool request_may_start_url(Slice start) {
    return may_start(start, SLICE("http://")) || may_start(start, SLICE("https://"));
}

bool request_check_base_url(Slice base, Arena *arena, Error *error) {
    return !(slice_contains(base, SLICE("?")) || slice_contains(base, SLICE("#"))) ||
           error_set(error, arena,
                     "a base URL cannot have a ? or a #, which would swallow each path; put its "
                     "fields under a step's query");
}
