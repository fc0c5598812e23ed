#include "kinds/http/decode.h"

#include "base/text.h"
#include "kinds/http/charset.h"
#include "kinds/http/gzip.h"
#include "value/json.h"

enum { SCRATCH_WORDS = 128 };

bool decode_is_json(Fields headers) {
    Slice rest = fields_find(headers, SLICE("Content-Type"));
    Slice type = slice_trim(slice_split(&rest, ';'));
    Slice suffix = SLICE("+json");
    return slice_is_caseless(type, "application/json") ||
           (type.len > suffix.len && slice_ends_with_caseless(type, suffix));
}

typedef enum { CODING_NONE, CODING_GZIP, CODING_OTHER } Coding;

static Coding coding_of(Fields headers) {
    Coding coding = CODING_NONE;
    for (size_t i = 0; i < headers.count; i++) {
        if (!slice_is_caseless(headers.items[i].name, "Content-Encoding"))
            continue;
        for (Slice rest = headers.items[i].value; rest.len;) {
            Slice name = slice_trim(slice_split(&rest, ','));
            bool is_gzip = slice_is_caseless(name, "gzip") || slice_is_caseless(name, "x-gzip");
            if (name.len && !slice_is_caseless(name, "identity"))
                coding = is_gzip && coding == CODING_NONE ? CODING_GZIP : CODING_OTHER;
        }
    }
    return coding;
}

static bool awaits_gzip(const Response *response) {
    return response->body.bytes.len && !response->gzipped && !response->truncated &&
           coding_of(response->headers) == CODING_GZIP;
}

bool decode_is_still_encoded(const Response *response) {
    return !response->gzipped && coding_of(response->headers) != CODING_NONE &&
           !text_is_utf8(response->body.bytes);
}

size_t decode_cost(const Exchange *exchange) {
    const Response *response = &exchange->response;
    Slice body = response->body.bytes;
    if (exchange->failure.kind != FAILURE_NONE)
        return 0;
    if (awaits_gzip(response))
        return body.len + gzip_expected_size(body);
    return decode_is_json(response->headers) ? body.len : 0;
}

__attribute__((format(printf, 2, 3))) static void fail(Exchange *exchange, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    exchange->failure = (Failure){.kind = FAILURE_DECODE,
                                  .words = arena_vformat(&exchange->arena, format, arguments)};
    va_end(arguments);
}

void decode_gzip(Exchange *exchange, size_t number) {
    Response *response = &exchange->response;
    if (exchange->failure.kind != FAILURE_NONE || !awaits_gzip(response))
        return;
    Buffer expanded = {.ceiling = EXCHANGE_MAX_BODY};
    const char *fault = gzip_expand(response->body.bytes, &expanded);
    if (fault) {
        buffer_free(&expanded);
        fail(exchange, "response %zu: the gzip body is broken: %s", number, fault);
        return;
    }
    response->gzipped = true;
    response->truncated = expanded.overflowed;
    blob_release(response->body.owner);
    response->body = body_adopt(&expanded);
}

static void fail_on_encoding(Exchange *exchange, size_t number, const char *kind, Slice name) {
    fail(exchange, "response %zu: the JSON body has %s \"%.*s\", which vero does not decode",
         number, kind, SLICE_ARG(name));
}

static void parse(Exchange *exchange, size_t number, Arena *arena, Value *tree) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Error error;
    if (!json_parse(exchange->response.body.bytes, tree ? arena : &scratch, tree, &error)) {
        fail(exchange, "response %zu is not valid JSON: %.*s", number, SLICE_ARG(error.message));
        if (tree)
            *tree = value_of_kind(VALUE_ABSENT);
    }
    arena_free(&scratch);
}

void decode_json(Exchange *exchange, size_t number, Arena *arena, Value *tree) {
    const Response *response = &exchange->response;
    Fields headers = response->headers;
    if (exchange->failure.kind != FAILURE_NONE || !decode_is_json(headers))
        return;
    if (!response->body.bytes.len) {
        if (tree)
            *tree = value_of_kind(VALUE_NIL);
    } else if (response->truncated) {
        fail(exchange,
             "response %zu: the JSON body was cut at the %d byte cap and cannot be decoded", number,
             EXCHANGE_MAX_BODY);
    } else if (!response->gzipped && coding_of(headers) != CODING_NONE) {
        Slice name = SLICE("Content-Encoding");
        fail_on_encoding(exchange, number, name.data,
                         fields_find(fields_merged(headers, &exchange->arena), name));
    } else if (!charset_reads_as_utf8(response->body.bytes, charset_of(headers))) {
        fail_on_encoding(exchange, number, "charset", charset_of(headers));
    } else {
        parse(exchange, number, arena, tree);
    }
}
