#include "kinds/http/digest.h"

#include "base/encoding.h"
#include "base/system.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"

#include <openssl/evp.h>

enum { UNAUTHORIZED = 401, CLIENT_NONCE_SIZE = 16 };

// A parameter that is left out has NULL `data`.
typedef struct {
    Slice realm, nonce, opaque, algorithm, qop;
} Challenge;

void digest_expect(Transcript *transcript, const Auth *auth) {
    Auth *kept = ARENA_NEW(&transcript->arena, Auth);
    kept->kind = AUTH_DIGEST;
    for (size_t part = AUTH_USER; part <= AUTH_PASSWORD; part++)
        kept->parts[part] = arena_copy(&transcript->arena, auth->parts[part]);
    request_own_resend(transcript)->digest = kept;
}

void digest_expect_like(Transcript *transcript, const Transcript *earlier) {
    const Auth *auth = request_resend(earlier).digest;
    if (auth)
        digest_expect(transcript, auth);
}

static Slice take_value(Slice *rest, Arena *arena) {
    slice_consume_any(rest, " \t");
    if (slice_at(*rest, 0) != '"')
        return slice_consume_until(rest, ", \t");
    Buffer value = {0};
    size_t at = 1;
    for (; at < rest->len && rest->data[at] != '"'; at++) {
        at += rest->data[at] == '\\' && at + 1 < rest->len;
        buffer_append_byte(&value, rest->data[at]);
    }
    *rest = slice_skip(*rest, at + 1);
    return buffer_finish(&value, arena);
}

static void keep_parameter(Challenge *challenge, Slice name, Slice value) {
    if (slice_is_caseless(name, "realm"))
        challenge->realm = value;
    else if (slice_is_caseless(name, "nonce"))
        challenge->nonce = value;
    else if (slice_is_caseless(name, "opaque"))
        challenge->opaque = value;
    else if (slice_is_caseless(name, "algorithm"))
        challenge->algorithm = value;
    else if (slice_is_caseless(name, "qop"))
        challenge->qop = value;
}

// Takes the next Digest challenge off a list of any. A word with no = after it names a scheme.
static bool take_challenge(Slice *rest, Challenge *challenge, Arena *arena) {
    bool is_digest = false;
    *challenge = (Challenge){0};
    for (slice_consume_any(rest, ", \t"); rest->len; slice_consume_any(rest, ", \t")) {
        const Slice before = *rest;
        Slice word = slice_consume_until(rest, "=, \t");
        slice_consume_any(rest, " \t");
        if (slice_consume_one_of(rest, "=")) {
            Slice value = take_value(rest, arena);
            if (is_digest)
                keep_parameter(challenge, word, value);
        } else if (is_digest) {
            *rest = before;
            break;
        } else {
            is_digest = slice_is_caseless(word, "Digest");
        }
    }
    return is_digest;
}

static Slice challenges_of(const Transcript *transcript, Arena *arena) {
    return fields_find(fields_merged(transcript_response(transcript)->fields, arena),
                       SLICE("WWW-Authenticate"));
}

bool digest_is_challenged(const Transcript *transcript) {
    if (transcript->outcome.code != UNAUTHORIZED || !request_resend(transcript).digest ||
        request_resend(transcript).answers_challenge)
        return false;
    Arena scratch = {0};
    Slice rest = challenges_of(transcript, &scratch);
    bool is_offered = take_challenge(&rest, &(Challenge){0}, &scratch);
    arena_free(&scratch);
    return is_offered;
}

static bool is_for_session(const Challenge *challenge) {
    return slice_ends_with_caseless(challenge->algorithm, SLICE("-sess"));
}

// NULL for one that vero does not have.
static const EVP_MD *hash_of(const Challenge *challenge) {
    Slice name = challenge->algorithm;
    name.len -= is_for_session(challenge) ? strlen("-sess") : 0;
    if (!name.data || slice_is_caseless(name, "MD5"))
        return EVP_md5();
    if (slice_is_caseless(name, "SHA-512-256"))
        return EVP_sha512_256();
    return slice_is_caseless(name, "SHA-256") ? EVP_sha256() : NULL;
}

static bool offers_auth(Slice qop) {
    while (qop.len)
        if (slice_is_caseless(slice_trim(slice_split(&qop, ',')), "auth"))
            return true;
    return false;
}

// NULL where it can be met.
static const char *fault_of(const Challenge *challenge, Arena *arena) {
    if (!challenge->nonce.data || !challenge->realm.data)
        return "lacks its realm or its nonce";
    if (!hash_of(challenge))
        return arena_format(
                   arena, "asks for the algorithm %.*s, and vero has MD5, SHA-256 and SHA-512-256",
                   SLICE_ARG(challenge->algorithm))
            .data;
    if (challenge->qop.data ? !offers_auth(challenge->qop) : is_for_session(challenge))
        return "does not offer qop=auth, which is the one that vero has";
    return NULL;
}

// The hash, in hex, of the parts with colons between them.
static Slice hash_joined(const EVP_MD *hash, const Slice *parts, size_t count, Arena *arena) {
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&text, i ? ":" : "");
        buffer_append(&text, parts[i]);
    }
    char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    EVP_Digest(text.data, text.len, (unsigned char *)digest, &size, hash, NULL);
    buffer_free(&text);
    return encoding_hex((Slice){digest, size}, arena);
}

static void write_quoted(Buffer *out, const char *start, Slice value) {
    buffer_format(out, "%s=\"", start);
    for (size_t i = 0; i < value.len; i++) {
        buffer_append_text(out, ascii_is_one_of(value.data[i], "\"\\") ? "\\" : "");
        buffer_append_byte(out, value.data[i]);
    }
    buffer_append_byte(out, '"');
}

static Slice authorization_of(const Transcript *transcript, const Auth *auth,
                              const Challenge *challenge, Arena *arena) {
    const EVP_MD *hash = hash_of(challenge);
    char random[CLIENT_NONCE_SIZE];
    random_fill(random, sizeof random);
    const Slice user = auth->parts[AUTH_USER], nonce = challenge->nonce, count = SLICE("00000001");
    Url url = {0};
    url_split(transcript->target, &url);
    const Slice own_nonce = encoding_hex((Slice){random, sizeof random}, arena),
                uri = url_request_target(&url, arena);
    Slice key =
        hash_joined(hash, (Slice[]){user, challenge->realm, auth->parts[AUTH_PASSWORD]}, 3, arena);
    if (is_for_session(challenge))
        key = hash_joined(hash, (Slice[]){key, nonce, own_nonce}, 3, arena);
    const Slice request = hash_joined(hash, (Slice[]){transcript->verb, uri}, 2, arena);
    Buffer value = {0};
    write_quoted(&value, "Digest username", user);
    write_quoted(&value, ", realm", challenge->realm);
    write_quoted(&value, ", uri", uri);
    if (challenge->algorithm.data)
        buffer_format(&value, ", algorithm=%.*s", SLICE_ARG(challenge->algorithm));
    write_quoted(&value, ", nonce", nonce);
    if (challenge->qop.data)
        buffer_format(&value, ", nc=%s, cnonce=\"%s\", qop=auth", count.data, own_nonce.data);
    write_quoted(&value, ", response",
                 challenge->qop.data
                     ? hash_joined(hash,
                                   (Slice[]){key, nonce, count, own_nonce, SLICE("auth"), request},
                                   6, arena)
                     : hash_joined(hash, (Slice[]){key, nonce, request}, 3, arena));
    if (challenge->opaque.data)
        write_quoted(&value, ", opaque", challenge->opaque);
    return buffer_finish(&value, arena);
}

static void add_authorization(Transcript *transcript, Slice value) {
    Fields *sent = &transcript->parts->fields;
    Field *headers = ARENA_ARRAY(&transcript->arena, Field, sent->count + 1);
    for (size_t i = 0; i < sent->count; i++)
        headers[i] = sent->items[i];
    headers[sent->count] = (Field){SLICE("Authorization"), value};
    *sent =
        fields_sorted((Fields){headers, sent->count + 1}, FIELDS_WITHOUT_CASE, &transcript->arena);
    request_own_resend(transcript)->answers_challenge = true;
}

// A server lists its challenges from the one that it likes best.
bool digest_answer(Transcript *transcript, const Transcript *challenged, const CookieJar *jar,
                   Error *error) {
    Arena *arena = &transcript->arena;
    const char *fault = NULL;
    Challenge challenge;
    for (Slice rest = challenges_of(challenged, arena); take_challenge(&rest, &challenge, arena);) {
        fault = fault_of(&challenge, arena);
        if (fault)
            continue;
        request_repeat(transcript, challenged, jar);
        Slice value =
            authorization_of(transcript, request_resend(transcript).digest, &challenge, arena);
        add_authorization(transcript, value);
        return request_check_header(SLICE("Authorization"), value, arena, error);
    }
    return error_set(error, arena, "the server's digest challenge %s", fault);
}
