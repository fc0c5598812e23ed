// The functions on encodings, hashes and ids.
#include "base/encoding.h"
#include "base/system.h"
#include "base/text.h"
#include "expr/function.h"
#include "value/json.h"

#include <inttypes.h>
#include <openssl/evp.h>

static Value text_or_bytes(Slice bytes) {
    return value_of_text(text_is_utf8(bytes) ? VALUE_STRING : VALUE_BYTES, bytes);
}

Value builtin_base64(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    encoding_write_base64(&text, value_text(arguments[0]));
    return builtin_finish_text(evaluator, call, &text);
}

void builtin_write_base64_url(Buffer *out, Slice bytes) {
    const size_t start = out->len;
    encoding_write_base64(out, bytes);
    while (out->len > start && out->data[out->len - 1] == '=')
        out->len--;
    for (size_t i = start; i < out->len; i++)
        out->data[i] = (char)(out->data[i] == '+' ? '-' : out->data[i] == '/' ? '_' : out->data[i]);
}

Value builtin_base64_url(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    builtin_write_base64_url(&text, value_text(arguments[0]));
    return builtin_finish_text(evaluator, call, &text);
}

bool builtin_read_base64(Slice text, Arena *arena, Slice *bytes) {
    Buffer joined = {0}, decoded = {0};
    while (text.len)
        buffer_append(&joined, slice_trim(slice_split(&text, '\n')));
    bool is_read = encoding_read_base64(&decoded, buffer_slice(&joined));
    buffer_free(&joined);
    *bytes = buffer_finish(&decoded, arena);
    return is_read;
}

Value builtin_base64_decode(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice bytes;
    if (!builtin_read_base64(value_text(arguments[0]), evaluator->arena, &bytes))
        return evaluator_fail(evaluator, call, "the text is not base64");
    return text_or_bytes(bytes);
}

Value builtin_url_decode(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return text_or_bytes(
        encoding_decode_percent(value_text(arguments[0]), SPACE_AS_PLUS, evaluator->arena));
}

Value builtin_path(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    Slice rest = value_text(arguments[0]);
    do {
        const Slice segment = slice_split(&rest, '/');
        if (!segment.len || slice_is(segment, ".") || slice_is(segment, "..")) {
            buffer_free(&text);
            return evaluator_fail(evaluator, call,
                                  "a segment is empty, . or ..; to send it anyway, use raw()");
        }
        encoding_write_percent(&text, segment, SPACE_AS_PERCENT);
        buffer_append_text(&text, rest.data ? "/" : "");
    } while (rest.data);
    Value path = builtin_finish_text(evaluator, call, &text);
    path.flags |= VALUE_URL_PATH;
    return path;
}

Value builtin_url_encode(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    encoding_write_percent(&text, value_text(arguments[0]), SPACE_AS_PLUS);
    return builtin_finish_text(evaluator, call, &text);
}

Value builtin_json_escape(Evaluator *evaluator, const Node *call, const Value *arguments) {
    if (!text_is_utf8(value_text(arguments[0])))
        return evaluator_fail(evaluator, call, "the text is not UTF-8");
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    json_write_string(&text, value_text(arguments[0]));
    Value quoted = builtin_finish_text(evaluator, call, &text);
    return quoted.kind == VALUE_STRING ? value_string((Slice){quoted.text + 1, quoted.len - 2})
                                       : quoted;
}

static Value hex_of(Evaluator *evaluator, const Node *call, Slice bytes) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    encoding_write_hex(&text, bytes);
    return builtin_finish_text(evaluator, call, &text);
}

Value builtin_hex(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return hex_of(evaluator, call, value_text(arguments[0]));
}

Value builtin_hex_decode(Evaluator *evaluator, const Node *call, const Value *arguments) {
    const Slice text = value_text(arguments[0]);
    char *bytes = arena_alloc(evaluator->arena, text.len / 2 + 1);
    for (size_t i = 0; i < text.len; i += 2) {
        int high = encoding_hex_digit(text.data[i]),
            low = encoding_hex_digit(slice_at(text, i + 1));
        if (high < 0 || low < 0)
            return evaluator_fail(evaluator, call, "the text is not pairs of hex digits");
        bytes[i / 2] = (char)(high * 16 + low);
    }
    return text_or_bytes((Slice){bytes, text.len / 2});
}

static const char no_digest[] = "this system's OpenSSL does not offer that digest";

// OpenSSL knows each digest by the name of its function.
Value builtin_digest(Evaluator *evaluator, const Node *call, const Value *arguments) {
    unsigned char digest[EVP_MAX_MD_SIZE];
    size_t size = 0;
    if (!EVP_Q_digest(NULL, call->function->name, NULL, arguments[0].text, arguments[0].len, digest,
                      &size))
        return evaluator_fail(evaluator, call, no_digest);
    return hex_of(evaluator, call, (Slice){(const char *)digest, size});
}

Value builtin_hmac(Evaluator *evaluator, const Node *call, const Value *arguments) {
    unsigned char digest[EVP_MAX_MD_SIZE];
    size_t size = 0;
    const Slice key = value_text(arguments[0]), text = value_text(arguments[1]);
    if (!EVP_Q_mac(NULL, "HMAC", NULL, call->function->name + strlen("hmac"), NULL,
                   key.len ? key.data : "", key.len, (const unsigned char *)text.data, text.len,
                   digest, sizeof digest, &size))
        return evaluator_fail(evaluator, call, no_digest);
    return hex_of(evaluator, call, (Slice){(const char *)digest, size});
}

// A trace evaluates some elements twice, so the bits depend on the call and on the elements at
// hand, not on how many were drawn before.
static void draw_bits(const Evaluator *evaluator, const Node *call,
                      char bits[ENCODING_SHA256_SIZE]) {
    EvalState *state = evaluator->state;
    if (state->seed.len == 0) {
        random_fill(state->own_seed, sizeof state->own_seed);
        state->seed = (Slice){state->own_seed, sizeof state->own_seed};
    }
    Buffer where = {0};
    buffer_format(&where, "%" PRIu64 " %td", state->draw, call->text.data - evaluator->source);
    for (const Element *element = evaluator->element; element; element = element->outer)
        buffer_format(&where, " %u", element->index);
    encoding_hmac_sha256(state->seed, buffer_slice(&where), bits);
    buffer_free(&where);
}

// Version 4 of RFC 9562.
Value builtin_uuid(Evaluator *evaluator, const Node *call, UNUSED const Value *arguments) {
    static const size_t groups[] = {4, 2, 2, 2, 6};
    char bits[ENCODING_SHA256_SIZE];
    draw_bits(evaluator, call, bits);
    bits[6] = (char)((bits[6] & 0x0f) | 0x40);
    bits[8] = (char)((bits[8] & 0x3f) | 0x80);
    Buffer text = {0};
    for (size_t i = 0, at = 0; i < COUNT_OF(groups); at += groups[i++]) {
        buffer_append_text(&text, i ? "-" : "");
        encoding_write_hex(&text, (Slice){bits + at, groups[i]});
    }
    return value_string(buffer_finish(&text, evaluator->arena));
}

Value builtin_random_int(Evaluator *evaluator, const Node *call, const Value *arguments) {
    int64_t least = 0, most = 0;
    if (!number_to_int64(value_text(arguments[0]), &least) ||
        !number_to_int64(value_text(arguments[1]), &most) || least > most)
        return evaluator_fail(evaluator, call,
                              "it needs two whole numbers of at most 18 digits, the smaller first");
    char bits[ENCODING_SHA256_SIZE];
    draw_bits(evaluator, call, bits);
    // Twice the bits of any range, so that the remainder favours no number.
    __uint128_t drawn = 0;
    memcpy(&drawn, bits, sizeof drawn);
    drawn %= (__uint128_t)((uint64_t)most - (uint64_t)least) + 1;
    return value_integer(evaluator->arena, (int64_t)((uint64_t)least + (uint64_t)drawn));
}
