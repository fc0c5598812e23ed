// The functions on JSON Web Tokens (RFC 7515, 7518 and 7519).
#include "base/encoding.h"
#include "expr/function.h"
#include "secrets/secret_name.h"
#include "value/json.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>

enum { P256_SIZE = 32, MAX_SIGNATURE = 2048 };

typedef struct {
    Slice signed_text, signature;
    Value header, claims;
} Token;

static bool decode_object(Slice part, Arena *arena, Value *object) {
    Slice json;
    return builtin_read_base64(part, arena, &json) &&
           json_parse(json, arena, object, &(Error){0}) && object->kind == VALUE_OBJECT;
}

// NULL, or why the text is no token.
static const char *read_token(Slice text, Arena *arena, Token *token) {
    if (slice_starts_with_caseless(text, SLICE("Bearer ")))
        text = slice_skip(text, strlen("Bearer "));
    Slice rest = text;
    const Slice header = slice_split(&rest, '.'), claims = slice_split(&rest, '.');
    if (!rest.data || slice_contains(rest, SLICE(".")))
        return "a JWT that is not encrypted has three parts, with dots between them";
    token->signed_text = slice_take(text, header.len + 1 + claims.len);
    token->signature = rest;
    return decode_object(header, arena, &token->header) &&
                   decode_object(claims, arena, &token->claims)
               ? NULL
               : "the token's header or claims are not a JSON object in base64";
}

Value builtin_jwt(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Token token = {0};
    const char *fault = read_token(value_text(arguments[0]), evaluator->arena, &token);
    return fault ? evaluator_fail(evaluator, call, fault) : token.claims;
}

typedef struct {
    Slice secret;   // for HS256
    EVP_PKEY *pair; // for the others
    bool is_curve;
} Key;

// The empty pass phrase keeps OpenSSL from asking for one on the terminal.
static EVP_PKEY *read_pem(Slice pem, bool signs) {
    BIO *input = BIO_new_mem_buf(pem.data, (int)pem.len);
    EVP_PKEY *pair = PEM_read_bio_PrivateKey(input, NULL, NULL, (char[]){""});
    if (!pair && !signs && BIO_reset(input) > 0)
        pair = PEM_read_bio_PUBKEY(input, NULL, NULL, (char[]){""});
    if (!pair && !signs && BIO_reset(input) > 0) {
        X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, (char[]){""});
        pair = certificate ? X509_get_pubkey(certificate) : NULL;
        X509_free(certificate);
    }
    BIO_free(input);
    return pair;
}

static bool is_p256(const EVP_PKEY *pair) {
    char group[32];
    return EVP_PKEY_get_group_name(pair, group, sizeof group, NULL) &&
           strcmp(group, "prime256v1") == 0;
}

// NULL, or why the key does not serve. The plan names the algorithm, and a token never does.
static const char *read_key(Slice text, Slice algorithm, bool signs, Key *key) {
    if (!slice_is_among(algorithm, "HS256 RS256 ES256"))
        return "the algorithm must be \"HS256\", \"RS256\" or \"ES256\"";
    if (!text.len)
        return "the key is empty";
    if (slice_is(algorithm, "HS256")) {
        key->secret = text;
        return slice_contains(text, SLICE("-----BEGIN "))
                   ? "HS256 takes a shared secret; a key in PEM is for RS256 or ES256"
                   : NULL;
    }
    key->pair = read_pem(text, signs);
    key->is_curve = slice_is(algorithm, "ES256");
    if (!key->pair)
        return signs ? "the key must be a private key in PEM, with no pass phrase"
                     : "the key must be a public key or a certificate in PEM";
    if (key->is_curve)
        return is_p256(key->pair) ? NULL : "ES256 needs a key on the curve P-256";
    return EVP_PKEY_is_a(key->pair, "RSA") ? NULL : "RS256 needs an RSA key";
}

// libcurl would take what OpenSSL has left in this thread's queue for its own errors.
static void release_key(Key *key) {
    EVP_PKEY_free(key->pair);
    ERR_clear_error();
}

// OpenSSL has a curve's signature in DER, and a token has its two numbers side by side. Each of
// these rewrites the signature, and returns its new size, or 0.
static size_t pair_from_der(unsigned char *signature, size_t size) {
    ECDSA_SIG *numbers = d2i_ECDSA_SIG(NULL, &(const unsigned char *){signature}, (long)size);
    bool fits = numbers && BN_bn2binpad(ECDSA_SIG_get0_r(numbers), signature, P256_SIZE) > 0 &&
                BN_bn2binpad(ECDSA_SIG_get0_s(numbers), signature + P256_SIZE, P256_SIZE) > 0;
    ECDSA_SIG_free(numbers);
    return fits ? (size_t)2 * P256_SIZE : 0;
}

static size_t der_from_pair(unsigned char *signature, size_t size) {
    ECDSA_SIG *numbers = size == (size_t)2 * P256_SIZE ? ECDSA_SIG_new() : NULL;
    int written = numbers && ECDSA_SIG_set0(numbers, BN_bin2bn(signature, P256_SIZE, NULL),
                                            BN_bin2bn(signature + P256_SIZE, P256_SIZE, NULL))
                      ? i2d_ECDSA_SIG(numbers, &signature)
                      : 0;
    ECDSA_SIG_free(numbers);
    return written > 0 ? (size_t)written : 0;
}

// Returns the signature's size, or 0.
static size_t sign(const Key *key, Slice text, unsigned char signature[MAX_SIGNATURE]) {
    if (!key->pair) {
        encoding_hmac_sha256(key->secret, text, (char *)signature);
        return ENCODING_SHA256_SIZE;
    }
    size_t size = MAX_SIGNATURE;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_signed =
        context && EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key->pair) == 1 &&
        EVP_DigestSign(context, signature, &size, (const unsigned char *)text.data, text.len) == 1;
    EVP_MD_CTX_free(context);
    return !is_signed ? 0 : key->is_curve ? pair_from_der(signature, size) : size;
}

// A last character has spare bits, so a token that a test has altered there would still verify.
static bool decode_exactly(Slice text, Arena *arena, Slice *bytes) {
    if (!builtin_read_base64(text, arena, bytes))
        return false;
    Buffer again = {0};
    builtin_write_base64_url(&again, *bytes);
    return slice_equal(buffer_finish(&again, arena), text);
}

static bool is_signed_by(const Key *key, const Token *token, Arena *arena) {
    Slice given;
    unsigned char signature[MAX_SIGNATURE];
    if (!decode_exactly(token->signature, arena, &given) || !given.len ||
        given.len > sizeof signature)
        return false;
    const Slice text = token->signed_text;
    if (!key->pair)
        return slice_equal(given, (Slice){(const char *)signature, sign(key, text, signature)});
    memcpy(signature, given.data, given.len);
    const size_t size = key->is_curve ? der_from_pair(signature, given.len) : given.len;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool holds =
        context && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key->pair) == 1 &&
        EVP_DigestVerify(context, signature, size, (const unsigned char *)text.data, text.len) == 1;
    EVP_MD_CTX_free(context);
    return holds;
}

Value builtin_jwt_sign(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Arena *arena = evaluator->arena;
    const Slice algorithm = value_text(arguments[2]);
    Key key = {0};
    const char *fault = read_key(value_text(arguments[1]), algorithm, true, &key);
    Buffer token = {.ceiling = EVALUATOR_MAX_TEXT};
    if (!fault) {
        builtin_write_base64_url(&token, arena_format(arena, "{\"alg\":\"%.*s\",\"typ\":\"JWT\"}",
                                                      SLICE_ARG(algorithm)));
        buffer_append_byte(&token, '.');
        builtin_write_base64_url(&token, builtin_text_of(arguments[0], arena));
        unsigned char signature[MAX_SIGNATURE];
        const size_t size = sign(&key, buffer_slice(&token), signature);
        buffer_append_byte(&token, '.');
        builtin_write_base64_url(&token, (Slice){(const char *)signature, size});
        fault = size ? NULL : "OpenSSL cannot sign with this key";
    }
    release_key(&key);
    const Value text = builtin_finish_text(evaluator, call, &token);
    return fault ? evaluator_fail(evaluator, call, fault) : secret_value_mark(text, 0, arena);
}

// NULL, or why it does not verify.
static const char *find_flaw(const Token *token, const Key *key, Value algorithm, Slice now,
                             Arena *arena) {
    if (!value_equal(value_at(token->header, "alg"), algorithm))
        return "the token's header names another algorithm";
    if (!is_absent(value_at(token->header, "crit")))
        return "the token's header has crit, and vero knows no extension";
    if (!is_signed_by(key, token, arena))
        return "the signature is not that of this key";
    const Value end = value_at(token->claims, "exp"), start = value_at(token->claims, "nbf");
    if ((!is_absent(end) && end.kind != VALUE_NUMBER) ||
        (!is_absent(start) && start.kind != VALUE_NUMBER))
        return "the token's exp or nbf is not a number";
    if (!is_absent(end) && number_compare(now, value_text(end)) >= 0)
        return "the token has expired";
    return !is_absent(start) && number_compare(now, value_text(start)) < 0
               ? "the token is not valid yet"
               : NULL;
}

Value builtin_jwt_verify(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Arena *arena = evaluator->arena;
    Key key = {0};
    Token token = {0};
    const char *fault = read_key(value_text(arguments[1]), value_text(arguments[2]), false, &key);
    if (!fault)
        fault = read_token(value_text(arguments[0]), arena, &token);
    const Instant now = value_instant(builtin_now(evaluator, call, arguments));
    const Slice seconds = arena_format(arena, "%lld.%09u", (long long)now.seconds, now.nanos);
    const char *flaw = fault ? NULL : find_flaw(&token, &key, arguments[2], seconds, arena);
    release_key(&key);
    if (flaw && evaluator->trace) {
        trace_words(evaluator->trace, "%s", flaw);
        trace_end_line(evaluator->trace, NULL);
    }
    return fault ? evaluator_fail(evaluator, call, fault) : value_boolean(!flaw);
}
