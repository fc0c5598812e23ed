// The functions on encodings, hashes and ids.
#include "base/encoding.h"
#include "base/system.h"
#include "base/text.h"
#include "expr/function.h"
#include "value/json.h"

#include <inttypes.h>

Value builtin_base64(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    encoding_write_base64(&text, value_text(arguments[0]));
    return builtin_finish_text(evaluator, call, &text);
}

// It may be broken into lines, as in MIME and PEM.
static bool decode_base64(Slice text, Arena *arena, Slice *bytes) {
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
    if (!decode_base64(value_text(arguments[0]), evaluator->arena, &bytes))
        return evaluator_fail(evaluator, call, "the text is not base64");
    return value_of_text(text_is_utf8(bytes) ? VALUE_STRING : VALUE_BYTES, bytes);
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

Value builtin_sha256(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    Buffer hex = {0};
    encoding_write_sha256(&hex, value_text(arguments[0]));
    return value_string(buffer_finish(&hex, evaluator->arena));
}

Value builtin_hmac_sha256(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    char digest[ENCODING_SHA256_SIZE];
    encoding_hmac_sha256(value_text(arguments[0]), value_text(arguments[1]), digest);
    Buffer hex = {0};
    encoding_write_hex(&hex, (Slice){digest, sizeof digest});
    return value_string(buffer_finish(&hex, evaluator->arena));
}

static bool decode_object(Slice part, Arena *arena, Value *object) {
    Slice json;
    return decode_base64(part, arena, &json) && json_parse(json, arena, object, &(Error){0}) &&
           object->kind == VALUE_OBJECT;
}

Value builtin_jwt(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice rest = value_text(arguments[0]);
    if (slice_starts_with_caseless(rest, SLICE("Bearer ")))
        rest = slice_skip(rest, strlen("Bearer "));
    Slice header = slice_split(&rest, '.');
    Slice payload = slice_split(&rest, '.');
    if (!rest.data || slice_contains(rest, SLICE(".")))
        return evaluator_fail(
            evaluator, call, "a JWT that is not encrypted has three parts, with dots between them");
    Value object;
    if (!decode_object(header, evaluator->arena, &object) ||
        !decode_object(payload, evaluator->arena, &object))
        return evaluator_fail(evaluator, call,
                              "the token's header or claims are not a JSON object in base64");
    return object;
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
