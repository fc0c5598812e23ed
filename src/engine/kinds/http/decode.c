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

static bool awaits_gzip(const Part *response) {
    return response->body.bytes.len && !response->decoded && !response->truncated &&
           coding_of(response->fields) == CODING_GZIP;
}

bool decode_is_still_encoded(const Part *response) {
    return !response->decoded && coding_of(response->fields) != CODING_NONE &&
           !text_is_utf8(response->body.bytes);
}

size_t decode_cost(const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    Slice body = response->body.bytes;
    if (transcript->failure.kind != FAILURE_NONE)
        return 0;
    if (awaits_gzip(response))
        return body.len + gzip_expected_size(body);
    return decode_is_json(response->fields) ? body.len : 0;
}

__attribute__((format(printf, 2, 3))) static void fail(Transcript *transcript, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    transcript->failure = (Failure){.kind = FAILURE_DECODE,
                                    .words = arena_vformat(&transcript->arena, format, arguments)};
    va_end(arguments);
}

void decode_gzip(Transcript *transcript, size_t number) {
    if (transcript->failure.kind != FAILURE_NONE || !awaits_gzip(transcript_response(transcript)))
        return;
    Part *response = &transcript->parts[1];
    Buffer expanded = {.ceiling = TRANSCRIPT_MAX_BODY};
    const char *fault = gzip_expand(response->body.bytes, &expanded);
    if (fault) {
        buffer_free(&expanded);
        fail(transcript, "response %zu: the gzip body is broken: %s", number, fault);
        return;
    }
    response->decoded = true;
    response->truncated = expanded.overflowed;
    blob_release(response->body.owner);
    response->body = body_adopt(&expanded);
}

static void fail_on_encoding(Transcript *transcript, size_t number, const char *kind, Slice name) {
    fail(transcript, "response %zu: the JSON body has %s \"%.*s\", which vero does not decode",
         number, kind, SLICE_ARG(name));
}

static void parse(Transcript *transcript, size_t number, Arena *arena, Value *tree) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Error error;
    if (!json_parse(transcript_response(transcript)->body.bytes, tree ? arena : &scratch, tree,
                    &error)) {
        fail(transcript, "response %zu is not valid JSON: %.*s", number, SLICE_ARG(error.message));
        if (tree)
            *tree = value_of_kind(VALUE_ABSENT);
    }
    arena_free(&scratch);
}

void decode_json(Transcript *transcript, size_t number, Arena *arena, Value *tree) {
    const Part *response = transcript_response(transcript);
    Fields headers = response->fields;
    if (transcript->failure.kind != FAILURE_NONE || !decode_is_json(headers))
        return;
    if (!response->body.bytes.len) {
        if (tree)
            *tree = value_of_kind(VALUE_NIL);
    } else if (response->truncated) {
        fail(transcript,
             "response %zu: the JSON body was cut at the %d byte cap and cannot be decoded", number,
             TRANSCRIPT_MAX_BODY);
    } else if (!response->decoded && coding_of(headers) != CODING_NONE) {
        Slice name = SLICE("Content-Encoding");
        fail_on_encoding(transcript, number, name.data,
                         fields_find(fields_merged(headers, &transcript->arena), name));
    } else if (!charset_reads_as_utf8(response->body.bytes, charset_of(headers))) {
        fail_on_encoding(transcript, number, "charset", charset_of(headers));
    } else {
        parse(transcript, number, arena, tree);
    }
}
