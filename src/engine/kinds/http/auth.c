#include "kinds/http/auth.h"

#include "base/encoding.h"
#include "base/text.h"
#include "base/vector.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"

#include <time.h>

static bool has_any_of(Slice text, Slice bytes) {
    for (size_t i = 0; i < text.len; i++) {
        if (memchr(bytes.data, text.data[i], bytes.len))
            return true;
    }
    return false;
}

// NULL for none.
static const char *fault_of(AuthKind kind, size_t part, Slice text) {
    if (has_any_of(text, SLICE("\r\n\0")))
        return "has a CR, LF or NUL in it";
    if (kind == AUTH_BASIC)
        return part == AUTH_USER && has_any_of(text, SLICE(":"))
                   ? "has a colon, which a server would take for the start of the password"
                   : NULL;
    if (kind == AUTH_DIGEST || (kind == AUTH_AWS_SIGV4 && part == AUTH_SESSION_TOKEN))
        return NULL;
    if (!slice_trim(text).len)
        return "is empty";
    bool is_in_scope = kind == AUTH_AWS_SIGV4 && part != AUTH_SECRET_KEY;
    return is_in_scope && has_any_of(text, SLICE("/, \t")) ? "has a slash, a comma or a space in it"
                                                           : NULL;
}

bool auth_check_part(AuthKind kind, size_t part, Slice text, Arena *arena, Error *error) {
    const char *fault = fault_of(kind, part, text);
    return !fault || error_set(error, arena, "the value %s", fault);
}

Slice auth_basic_header(Slice user_and_password, Arena *arena) {
    Buffer value = {0};
    buffer_append_text(&value, "Basic ");
    encoding_write_base64(&value, user_and_password);
    return buffer_finish(&value, arena);
}

Slice auth_header(const Auth *auth, Arena *arena) {
    if (auth->kind == AUTH_BEARER)
        return arena_format(arena, "Bearer %.*s", SLICE_ARG(auth->parts[AUTH_TOKEN]));
    return auth_basic_header(arena_format(arena, "%.*s:%.*s", SLICE_ARG(auth->parts[AUTH_USER]),
                                          SLICE_ARG(auth->parts[AUTH_PASSWORD])),
                             arena);
}

static Slice encode_anew(Slice text, SpaceEncoding space, Arena *arena) {
    Buffer encoded = {0};
    encoding_write_percent(&encoded, encoding_decode_percent(text, space, arena), SPACE_AS_PERCENT);
    return buffer_finish(&encoded, arena);
}

static void write_s3_path(Buffer *out, Slice path, Arena *arena) {
    Slice rest = path.len ? slice_skip(path, 1) : SLICE("");
    while (rest.data) {
        buffer_append_byte(out, '/');
        buffer_append(out, encode_anew(slice_split(&rest, '/'), SPACE_AS_PERCENT, arena));
    }
}

static void write_normalised_path(Buffer *out, Slice path) {
    VECTOR(Slice) segments = {0};
    for (Slice rest = path; rest.len;) {
        Slice segment = slice_split(&rest, '/');
        if (slice_is(segment, ".."))
            segments.count -= segments.count > 0;
        else if (segment.len && !slice_is(segment, "."))
            VECTOR_PUSH(&segments, segment);
    }
    for (size_t i = 0; i < segments.count; i++) {
        buffer_append_byte(out, '/');
        encoding_write_percent(out, segments.items[i], SPACE_AS_PERCENT);
    }
    if (segments.count == 0 || slice_ends_with(path, SLICE("/")))
        buffer_append_byte(out, '/');
    VECTOR_FREE(&segments);
}

static int compare_pairs(const void *a, const void *b) {
    const Field *left = a, *right = b;
    int order = slice_compare(left->name, right->name);
    return order ? order : slice_compare(left->value, right->value);
}

static void write_query(Buffer *out, Slice query, Arena *arena) {
    VECTOR(Field) pairs = {0};
    while (query.len) {
        Slice value = slice_split(&query, '&');
        if (!value.len)
            continue;
        Slice name = encode_anew(slice_split(&value, '='), SPACE_AS_PLUS, arena);
        VECTOR_PUSH(&pairs, (Field){name, encode_anew(value, SPACE_AS_PLUS, arena)});
    }
    if (pairs.count)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    for (size_t i = 0; i < pairs.count; i++)
        buffer_format(out, "%s%s=%s", i ? "&" : "", pairs.items[i].name.data,
                      pairs.items[i].value.data);
    VECTOR_FREE(&pairs);
}

// What a proxy may change or drop on the way is left out.
static bool is_signed(Slice name) {
    return !slice_is_among_caseless(
        name, "accept-encoding connection cookie expect keep-alive "
              "proxy-authorization te trailer upgrade user-agent x-amzn-trace-id");
}

static Fields signed_headers(Fields headers, const Url *url, Arena *arena) {
    Field *items = ARENA_ARRAY(arena, Field, headers.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < headers.count; i++) {
        if (is_signed(headers.items[i].name))
            items[count++] = headers.items[i];
    }
    if (!fields_find(headers, SLICE("Host")).data)
        items[count++] = (Field){SLICE("Host"), url_host_header(url, arena)};
    return fields_sorted((Fields){items, count}, FIELDS_WITHOUT_CASE, arena);
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static void write_with_single_spaces(Buffer *out, Slice value) {
    for (size_t i = 0; i < value.len; i++) {
        if (!is_blank(value.data[i]))
            buffer_append_byte(out, value.data[i]);
        else if (i > 0 && !is_blank(value.data[i - 1]))
            buffer_append_byte(out, ' ');
    }
}

// Returns their names.
static Slice write_headers(Buffer *out, Fields headers, Arena *arena) {
    Buffer names = {0};
    for (const Field *it = headers.items; it < headers.items + headers.count; it++) {
        if (it > headers.items && slice_equal_caseless(it->name, it[-1].name)) {
            buffer_append_byte(out, ',');
        } else {
            buffer_append_text(&names, names.len ? ";" : "");
            Slice name = text_lower(it->name, arena);
            buffer_append(&names, name);
            buffer_format(out, "\n%.*s:", SLICE_ARG(name));
        }
        write_with_single_spaces(out, it->value);
    }
    return buffer_finish(&names, arena);
}

// Both are NUL-terminated.
typedef struct {
    Slice text;
    Slice header_names; // those that are signed, as "host;x-amz-date"
} Sigv4Canonical;

// S3 signs a path encoded once, and other services a normalised one encoded twice.
static Sigv4Canonical sigv4_canonical(const Transcript *transcript, Slice payload_hash, bool for_s3,
                                      Arena *arena) {
    Url url = {0};
    url_split(transcript->target, &url);
    Buffer text = {0};
    buffer_format(&text, "%.*s\n", SLICE_ARG(transcript->verb));
    if (for_s3)
        write_s3_path(&text, url.path, arena);
    else
        write_normalised_path(&text, url.path);
    buffer_append_byte(&text, '\n');
    write_query(&text, url.query, arena);
    Slice names = write_headers(
        &text, signed_headers(transcript_request(transcript)->fields, &url, arena), arena);
    buffer_format(&text, "\n\n%s\n%.*s", names.data, SLICE_ARG(payload_hash));
    return (Sigv4Canonical){buffer_finish(&text, arena), names};
}

#define ALGORITHM "AWS4-HMAC-SHA256"

typedef enum { OWN_DATE, OWN_PAYLOAD_HASH, OWN_TOKEN, OWN_AUTHORIZATION, OWN_COUNT } OwnHeader;

static const char *const own_names[OWN_COUNT] = {
    [OWN_DATE] = "X-Amz-Date",
    [OWN_PAYLOAD_HASH] = "X-Amz-Content-Sha256",
    [OWN_TOKEN] = "X-Amz-Security-Token",
    [OWN_AUTHORIZATION] = "Authorization",
};

typedef struct Signer {
    Auth auth;
    Slice date, payload_hash; // where the plan's headers fix them
} Signer;

bool sigv4_sets_header(Slice name) {
    for (size_t i = 0; i < OWN_COUNT; i++) {
        if (slice_is_caseless(name, own_names[i]))
            return true;
    }
    return false;
}

static Field own_header(OwnHeader header, Slice value) {
    return (Field){slice_of(own_names[header]), value};
}

static Slice date_now(Arena *arena) {
    struct tm parts = {0};
    char text[sizeof "20240531T093000Z"];
    gmtime_r(&(time_t){clock_wall() / SECOND}, &parts);
    return arena_copy(arena, (Slice){text, strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", &parts)});
}

// A bodyFile was hashed when the plan loaded.
static Slice payload_hash_of(const Part *request, Arena *arena) {
    return part_is_one_file(request) ? request->files->sha256
                                     : encoding_sha256(request->body.bytes, arena);
}

static bool is_s3(Slice service) {
    return slice_is(service, "s3") || slice_is(service, "s3express") ||
           slice_starts_with(service, SLICE("s3-"));
}

// The key is the secret hashed with each part of the scope in turn.
static Slice signature_of(Slice secret_key, Slice scope, Slice text, Arena *arena) {
    char digest[ENCODING_SHA256_SIZE];
    Slice key = arena_format(arena, "AWS4%.*s", SLICE_ARG(secret_key));
    for (; scope.len; key = (Slice){digest, sizeof digest})
        encoding_hmac_sha256(key, slice_split(&scope, '/'), digest);
    encoding_hmac_sha256(key, text, digest);
    return encoding_hex((Slice){digest, sizeof digest}, arena);
}

static Slice authorization_of(const Auth *auth, Slice date, Sigv4Canonical canonical,
                              Arena *arena) {
    Slice scope =
        arena_format(arena, "%.*s/%.*s/%.*s/aws4_request", SLICE_ARG(slice_take(date, 8)),
                     SLICE_ARG(auth->parts[AUTH_REGION]), SLICE_ARG(auth->parts[AUTH_SERVICE]));
    Slice text = arena_format(arena, ALGORITHM "\n%.*s\n%s\n%s", SLICE_ARG(date), scope.data,
                              encoding_sha256(canonical.text, arena).data);
    return arena_format(arena, ALGORITHM " Credential=%.*s/%s, SignedHeaders=%s, Signature=%s",
                        SLICE_ARG(auth->parts[AUTH_ACCESS_KEY]), scope.data,
                        canonical.header_names.data,
                        signature_of(auth->parts[AUTH_SECRET_KEY], scope, text, arena).data);
}

static void sign(Transcript *transcript, const Signer *signer) {
    Arena *arena = &transcript->arena, scratch = {0};
    Part *request = transcript->parts;
    Field *headers = ARENA_ARRAY(&scratch, Field, request->fields.count + OWN_COUNT);
    size_t count = 0;
    for (size_t i = 0; i < request->fields.count; i++) {
        if (!sigv4_sets_header(request->fields.items[i].name))
            headers[count++] = request->fields.items[i];
    }
    const Slice *parts = signer->auth.parts;
    Slice date = signer->date.data ? signer->date : date_now(arena);
    Slice hash =
        signer->payload_hash.data ? signer->payload_hash : payload_hash_of(request, &scratch);
    headers[count++] = own_header(OWN_DATE, date);
    if (signer->payload_hash.data || is_s3(parts[AUTH_SERVICE]))
        headers[count++] = own_header(OWN_PAYLOAD_HASH, arena_copy(arena, hash));
    if (parts[AUTH_SESSION_TOKEN].len)
        headers[count++] = own_header(OWN_TOKEN, parts[AUTH_SESSION_TOKEN]);
    request->fields = (Fields){headers, count};
    Sigv4Canonical canonical =
        sigv4_canonical(transcript, hash, is_s3(parts[AUTH_SERVICE]), &scratch);
    Slice authorization = authorization_of(&signer->auth, date, canonical, &scratch);
    headers[count++] = own_header(OWN_AUTHORIZATION, arena_copy(arena, authorization));
    request->fields = fields_sorted((Fields){headers, count}, FIELDS_WITHOUT_CASE, arena);
    request_own_resend(transcript)->signer = signer;
    arena_free(&scratch);
}

static const Signer *copy_signer(Signer signer, Arena *arena) {
    for (size_t i = 0; i < AUTH_MAX_PARTS; i++)
        signer.auth.parts[i] = arena_copy(arena, slice_trim(signer.auth.parts[i]));
    if (signer.date.data)
        signer.date = arena_copy(arena, signer.date);
    if (signer.payload_hash.data)
        signer.payload_hash = arena_copy(arena, signer.payload_hash);
    return arena_duplicate(arena, &signer, sizeof signer);
}

void sigv4_sign(Transcript *transcript, const Auth *auth) {
    Fields headers = transcript_request(transcript)->fields;
    Signer signer = {*auth, fields_find(headers, slice_of(own_names[OWN_DATE])),
                     fields_find(headers, slice_of(own_names[OWN_PAYLOAD_HASH]))};
    if (!auth->parts[AUTH_SESSION_TOKEN].len)
        signer.auth.parts[AUTH_SESSION_TOKEN] =
            fields_find(headers, slice_of(own_names[OWN_TOKEN]));
    sign(transcript, copy_signer(signer, &transcript->arena));
}

void sigv4_sign_like(Transcript *transcript, const Transcript *earlier) {
    const Signer *signer = request_resend(earlier).signer;
    if (signer)
        sign(transcript, copy_signer(*signer, &transcript->arena));
}
