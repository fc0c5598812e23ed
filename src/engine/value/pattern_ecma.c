#include "value/pattern_ecma.h"

#include "value/json_string.h"

#include <unictype.h>

#define SPACES "\\t-\\r\\p{Z}\\ufeff"
#define ALL_BUT_SPACES                                                                             \
    "\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e"      \
    "\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"

// NULL if the name is not that of a general category.
static const char *short_category_name(Slice name) {
    static const char *const aliases[][2] = {
        {"cntrl", "Cc"}, {"digit", "Nd"}, {"punct", "P"}, {"Combining_Mark", "M"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (slice_is(name, aliases[i][0]))
            return aliases[i][1];
    }
    Arena scratch = {0};
    uc_general_category_t category = uc_general_category_byname(arena_copy(&scratch, name).data);
    arena_free(&scratch);
    return uc_general_category_name(category);
}

// PCRE2 knows a general category only by its short name.
static size_t write_property(Buffer *out, Slice text) {
    Slice rest = slice_skip(text, strlen("\\p{"));
    Slice name = slice_split(&rest, '}');
    if (!rest.data)
        return 0;
    Slice value = name, key = slice_split(&value, '=');
    if (value.data && (slice_is(key, "gc") || slice_is(key, "General_Category")))
        name = value;
    const char *short_name = short_category_name(name);
    if (!short_name)
        return 0;
    buffer_format(out, "\\%c{%s}", text.data[1], short_name);
    return text.len - rest.len;
}

// Returns how much of the text it read; 0 where PCRE2 needs no help.
static size_t write_escape(Buffer *out, Slice text, bool in_class) {
    uint32_t character = 0;
    switch (text.data[1]) {
    case 's':
        buffer_append_text(out, in_class ? SPACES : "[" SPACES "]");
        return 2;
    case 'S':
        buffer_append_text(out, in_class ? ALL_BUT_SPACES : "[^" SPACES "]");
        return 2;
    case 'v':
        buffer_append_text(out, "\\x0b");
        return 2;
    case 'p':
    case 'P':
        return text.len > 2 && text.data[2] == '{' ? write_property(out, text) : 0;
    case 'u': {
        size_t len = json_string_read_escape(text, &character);
        if (character <= 0xffff)
            return 0;
        buffer_format(out, "\\u{%x}", character);
        return len;
    }
    default:
        return 0;
    }
}

static size_t write_token(Buffer *out, Slice text, bool *in_class) {
    char first = text.data[0];
    size_t len = 1;
    if (first == '\\' && text.len > 1) {
        size_t read = write_escape(out, text, *in_class);
        if (read)
            return read;
        len = 2;
    } else if (first == '[' || first == ']') {
        *in_class = first == '[';
    }
    buffer_append(out, slice_take(text, len));
    return len;
}

size_t pattern_ecma_translate(Buffer *out, Slice source, size_t max) {
    bool in_class = false;
    size_t read = 0;
    while (read < source.len) {
        size_t len = write_token(out, slice_skip(source, read), &in_class);
        if (out->len > max)
            break;
        read += len;
    }
    return read;
}
