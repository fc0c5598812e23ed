#include "kinds/http/decode.h"

#include "base/memory.h"
#include "base/text.h"
#include "kinds/http/decompressor.h"
#include "value/json.h"

#include <errno.h>
#include <iconv.h>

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

// iconv's name for what browsers mean by a label, by the WHATWG's Encoding Standard.
static const char *iconv_name(Slice charset, Arena *arena) {
    static const char *const labels[][2] = {
        {"CP1252", "iso-8859-1 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 iso-ir-100 latin1 l1 "
                   "csisolatin1 cp819 ibm819 ascii us-ascii ansi_x3.4-1968 windows-1252 x-cp1252"},
        {"CP1254", "iso-8859-9 iso8859-9 iso88599 iso_8859-9 iso_8859-9:1989 iso-ir-148 latin5 l5 "
                   "csisolatin5 windows-1254 x-cp1254"},
        {"CP1250", "windows-1250 x-cp1250"},
        {"CP1251", "windows-1251 x-cp1251"},
        {"CP874", "iso-8859-11 iso8859-11 iso885911 tis-620 dos-874 windows-874"},
        {"GB18030",
         "gbk x-gbk gb2312 gb_2312 gb_2312-80 csgb2312 chinese iso-ir-58 csiso58gb231280"},
        {"BIG5-HKSCS", "big5 cn-big5 csbig5 x-x-big5"},
        {"CP932", "shift_jis shift-jis sjis x-sjis ms932 ms_kanji csshiftjis"},
        {"EUC-JP-MS", "euc-jp x-euc-jp cseucpkdfmtjapanese"},
        {"CP949", "euc-kr cseuckr korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 "
                  "csksc56011987 iso-ir-149 windows-949"},
        {"ISO-8859-8", "iso-8859-8-i iso-8859-8-e logical visual"},
        {"MACINTOSH", "x-mac-roman"},
        {"MAC-CYRILLIC", "x-mac-cyrillic x-mac-ukrainian"},
        {"UTF-8", "unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8"},
    };
    Slice label = text_lower(charset, arena);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (slice_is_among(label, labels[i][1]))
            return labels[i][0];
    }
    return arena_copy(arena, charset).data;
}

// Browsers fill the gaps in Windows' code pages with controls, and have Windows' euro in GBK.
static void append_unmapped(Buffer *out, const char *name, unsigned char byte) {
    if (byte >= 0x80 && byte < 0xa0 && slice_starts_with(slice_of(name), SLICE("CP125")))
        buffer_append(out, (Slice){(const char[]){'\xc2', (char)byte}, 2});
    else
        buffer_append_text(out, byte == 0x80 && strcmp(name, "GB18030") == 0 ? "€" : "\uFFFD");
}

static void convert(iconv_t converter, const char *name, Slice bytes, size_t unit, Buffer *out) {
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
            append_unmapped(out, name, left ? (unsigned char)*next : 0);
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
    const char *name = iconv_name(charset, arena);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return is_ready;
    Buffer out = {0};
    convert(converter, name, bytes, unit_of(charset), &out);
    iconv_close(converter);
    *text = text_skip_bom(buffer_finish(&out, arena));
    return true;
}

enum { SCRATCH_WORDS = 128 };

bool decode_is_partial(const Transcript *transcript) {
    if (transcript->outcome.code != 206)
        return false;
    const Part *response = transcript_response(transcript);
    Slice total = fields_find(response->fields, SLICE("Content-Range"));
    slice_split(&total, '/');
    uint64_t size = 0;
    return !slice_to_unsigned(total, INT64_MAX, &size) || size != response->wire_size;
}

// CODING_NONE where there is nothing to decompress, or it cannot be done.
static Coding awaited_coding(const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    if (transcript->failure.kind != FAILURE_NONE || !response->body.bytes.len ||
        response->decoded || response->truncated || decode_is_partial(transcript))
        return CODING_NONE;
    Coding coding = coding_of(response->fields);
    return coding == CODING_OTHER ? CODING_NONE : coding;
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
    Coding coding = awaited_coding(transcript);
    if (coding != CODING_NONE)
        return body.len + coding_expected_size(coding, body);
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

void decode_compressed(Transcript *transcript, size_t number) {
    Coding coding = awaited_coding(transcript);
    if (coding == CODING_NONE)
        return;
    Part *response = &transcript->parts[1];
    Buffer expanded = {.ceiling = transcript->max_body};
    const char *fault = coding_decompress(coding, response->body.bytes, &expanded);
    if (fault) {
        buffer_free(&expanded);
        fail(transcript, "response %zu: the %s body is broken: %s", number, coding_name(coding),
             fault);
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
    Arena *into = tree ? arena : &scratch;
    const Part *response = transcript_response(transcript);
    Slice text = response->body.bytes, charset = charset_of(response->fields);
    if (charset.len && !charset_decode(text, charset, into, &text)) {
        fail_on_encoding(transcript, number, "charset", charset);
    } else if (!json_parse(text, into, tree, &error)) {
        fail(transcript, "response %zu is not valid JSON: %.*s", number, SLICE_ARG(error.message));
        if (tree)
            *tree = value_of_kind(VALUE_ABSENT);
    }
    arena_free(&scratch);
}

void decode_json(Transcript *transcript, size_t number, Arena *arena, Value *tree) {
    const Part *response = transcript_response(transcript);
    Fields headers = response->fields;
    if (transcript->failure.kind != FAILURE_NONE || !fields_declare_json(headers) ||
        decode_is_partial(transcript))
        return;
    if (!response->body.bytes.len) {
        if (tree)
            *tree = value_of_kind(VALUE_NIL);
    } else if (response->truncated) {
        fail(transcript,
             "response %zu: the JSON body was cut at the %zu byte cap and cannot be decoded",
             number, response->body.size);
    } else if (!response->decoded && coding_of(headers) != CODING_NONE) {
        Slice name = SLICE("Content-Encoding");
        fail_on_encoding(transcript, number, name.data,
                         fields_find(fields_merged(headers, &transcript->arena), name));
    } else {
        parse(transcript, number, arena, tree);
    }
}
