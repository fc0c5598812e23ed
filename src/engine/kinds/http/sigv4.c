#include "kinds/http/sigv4.h"

#include "base/encoding.h"
#include "kinds/http/request.h"
#include "kinds/http/sigv4_canonical.h"

#include <time.h>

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

static Slice sha256_of(Slice bytes, Arena *arena) {
    Buffer hex = {0};
    encoding_write_sha256(&hex, bytes);
    return buffer_finish(&hex, arena);
}

// A bodyFile was hashed when the plan loaded.
static Slice payload_hash_of(const Part *request, Arena *arena) {
    return part_is_one_file(request) ? request->files->sha256
                                     : sha256_of(request->body.bytes, arena);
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
    Buffer hex = {0};
    encoding_write_hex(&hex, (Slice){digest, sizeof digest});
    return buffer_finish(&hex, arena);
}

static Slice authorization_of(const Auth *auth, Slice date, Sigv4Canonical canonical,
                              Arena *arena) {
    Slice scope =
        arena_format(arena, "%.*s/%.*s/%.*s/aws4_request", SLICE_ARG(slice_take(date, 8)),
                     SLICE_ARG(auth->parts[AUTH_REGION]), SLICE_ARG(auth->parts[AUTH_SERVICE]));
    Slice text = arena_format(arena, ALGORITHM "\n%.*s\n%s\n%s", SLICE_ARG(date), scope.data,
                              sha256_of(canonical.text, arena).data);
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
