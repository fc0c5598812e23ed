#define ZLIB_CONST
#include "kinds/http/decode.h"

#include "base/memory.h"
#include "base/text.h"
#include "value/json.h"

#include <errno.h>
#include <iconv.h>
#include <zlib.h>

enum { GZIP_ONLY = 16, BEST_RATIO = 1032, SMALLEST_STEP = 256 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// What the last member says it expands to, within what deflate can reach. Only a hint.
static size_t gzip_expected_size(Slice compressed) {
    size_t size = 0;
    for (size_t i = 1; i <= 4 && i <= compressed.len; i++)
        size = size << 8 | (unsigned char)compressed.data[compressed.len - i];
    return smaller(size, compressed.len * BEST_RATIO);
}

// Inflates into `step` more bytes of the buffer. At the ceiling, one byte shows if there is more.
static int inflate_step(z_stream *stream, Buffer *out, size_t step) {
    size_t room = smaller(step, (out->ceiling ? out->ceiling : BUFFER_DEFAULT_CEILING) - out->len);
    unsigned char beyond = 0;
    stream->next_out = room ? (unsigned char *)buffer_reserve(out, room) : &beyond;
    stream->avail_out = room ? (uInt)room : 1;
    int status = inflate(stream, Z_NO_FLUSH);
    if (room)
        out->len += room - stream->avail_out;
    else
        out->overflowed = stream->avail_out == 0;
    return status;
}

static const char *inflate_members(z_stream *stream, Buffer *out, size_t expected) {
    while (!out->overflowed) {
        size_t spare = out->capacity - out->len;
        size_t step = spare ? spare : (out->len ? out->len : expected) + SMALLEST_STEP;
        int status = inflate_step(stream, out, step);
        if (status == Z_MEM_ERROR)
            memory_exhausted();
        if (status == Z_STREAM_END && stream->avail_in == 0)
            break;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK)
            return stream->msg ? stream->msg : "it ends too soon";
    }
    return NULL;
}

// Appends what the members expand to. It stops at the buffer's ceiling, and leaves it overflowed
// if there was more. Returns NULL, or why the bytes are not gzip.
static const char *gzip_expand(Slice compressed, Buffer *out) {
    z_stream stream = {.next_in = (const unsigned char *)compressed.data,
                       .avail_in = (uInt)compressed.len};
    if (inflateInit2(&stream, GZIP_ONLY + MAX_WBITS) != Z_OK)
        memory_exhausted();
    const char *fault = inflate_members(&stream, out, gzip_expected_size(compressed));
    inflateEnd(&stream);
    return fault;
}

Slice charset_of(Fields headers) {
    Slice rest = fields_find(headers, SLICE("Content-Type"));
    while (rest.len) {
        Slice parameter = slice_split(&rest, ';');
        if (!slice_is_caseless(slice_trim(slice_split(&parameter, '=')), "charset"))
            continue;
        Slice value = slice_trim(parameter);
        value = slice_skip(value, slice_starts_with(value, SLICE("\"")));
        return slice_split(&value, '"');
    }
    return SLICE("");
}

// Text in ASCII reads the same under the Latin and Windows charsets that servers declare by habit.
static bool charset_reads_as_utf8(Slice body, Slice charset) {
    if (!charset.len || slice_is_caseless(charset, "utf-8") || slice_is_caseless(charset, "utf8"))
        return true;
    for (size_t i = 0; i < body.len; i++) {
        if (body.data[i] == '\0' || (unsigned char)body.data[i] >= 0x80)
            return false;
    }
    return true;
}

// iconv's name for it, where servers use another.
static const char *iconv_name(Slice charset, Arena *arena) {
    static const char *const aliases[][2] = {
        {"ks_c_5601-1987", "CP949"},
        {"x-sjis", "SHIFT_JIS"},
        {"x-gbk", "GBK"},
        {"iso-8859-8-i", "ISO-8859-8"},
        // iconv's own table turns \ and ~ into a yen sign and an overline.
        {"shift_jis", "CP932"},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (slice_is_caseless(charset, aliases[i][0]))
            return aliases[i][1];
    }
    return arena_copy(arena, charset).data;
}

static void convert(iconv_t converter, Slice bytes, size_t unit, Buffer *out) {
    char *next = (char *)bytes.data;
    size_t left = bytes.len;
    for (bool flushed = false; !flushed;) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        flushed = left == 0;
        bool stopped = iconv(converter, flushed ? NULL : &next, &left, &end, &room) == (size_t)-1;
        bool is_invalid = stopped && errno != E2BIG;
        buffer_append(out, (Slice){chunk, (size_t)(end - chunk)});
        if (is_invalid) {
            buffer_append_text(out, "\uFFFD");
            size_t skipped = unit < left ? unit : left;
            next += skipped;
            left -= skipped;
        }
    }
}

static size_t unit_of(Slice charset) {
    Slice family = slice_take(charset, strlen("utf-16"));
    return slice_is_caseless(family, "utf-16") ? 2 : slice_is_caseless(family, "utf-32") ? 4 : 1;
}

bool charset_decode(Slice bytes, Slice charset, Arena *arena, Slice *text) {
    *text = text_skip_bom(bytes);
    // ISO 2022 and UTF-16 can spell other letters with the bytes of ASCII.
    bool may_shift = unit_of(charset) > 1 || (charset.len && slice_contains(bytes, SLICE("\x1b")));
    bool is_ready = charset_reads_as_utf8(bytes, charset);
    if (text->len < bytes.len || (is_ready && !may_shift))
        return true;
    iconv_t converter = iconv_open("UTF-8", iconv_name(charset, arena));
    if ((intptr_t)converter == -1)
        return is_ready;
    Buffer out = {0};
    convert(converter, bytes, unit_of(charset), &out);
    iconv_close(converter);
    *text = text_skip_bom(buffer_finish(&out, arena));
    return true;
}

enum { SCRATCH_WORDS = 128 };

Coding decode_coding_of(Fields headers) {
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
           decode_coding_of(response->fields) == CODING_GZIP;
}

bool decode_is_still_encoded(const Part *response) {
    return !response->decoded && decode_coding_of(response->fields) != CODING_NONE &&
           !text_is_utf8(response->body.bytes);
}

size_t decode_cost(const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    Slice body = response->body.bytes;
    if (transcript->failure.kind != FAILURE_NONE)
        return 0;
    if (awaits_gzip(response))
        return body.len + gzip_expected_size(body);
    return fields_declare_json(response->fields) ? body.len : 0;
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
    Buffer expanded = {.ceiling = transcript->max_body};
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
    if (transcript->failure.kind != FAILURE_NONE || !fields_declare_json(headers))
        return;
    if (!response->body.bytes.len) {
        if (tree)
            *tree = value_of_kind(VALUE_NIL);
    } else if (response->truncated) {
        fail(transcript,
             "response %zu: the JSON body was cut at the %zu byte cap and cannot be decoded",
             number, response->body.size);
    } else if (!response->decoded && decode_coding_of(headers) != CODING_NONE) {
        Slice name = SLICE("Content-Encoding");
        fail_on_encoding(transcript, number, name.data,
                         fields_find(fields_merged(headers, &transcript->arena), name));
    } else if (!charset_reads_as_utf8(response->body.bytes, charset_of(headers))) {
        fail_on_encoding(transcript, number, "charset", charset_of(headers));
    } else {
        parse(transcript, number, arena, tree);
    }
}
