#include "kinds/http/charset.h"

#include "base/text.h"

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
bool charset_reads_as_utf8(Slice body, Slice charset) {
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
