#include "secrets/escape.h"

#include "base/encoding.h"

#include <stdlib.h>
#include <unistr.h>

// HTML's named characters, as far as encoders write them: all of ASCII and Latin-1, and the euro.

typedef struct {
    const char *name;
    int32_t character;
} Entity;

// Sorted by name.
static const Entity entities[] = {
    {"AElig", 198},
    {"AMP", 38},
    {"Aacute", 193},
    {"Acirc", 194},
    {"Agrave", 192},
    {"Aring", 197},
    {"Atilde", 195},
    {"Auml", 196},
    {"Ccedil", 199},
    {"DiacriticalGrave", 96},
    {"ETH", 208},
    {"Eacute", 201},
    {"Ecirc", 202},
    {"Egrave", 200},
    {"Euml", 203},
    {"GT", 62},
    {"Hat", 94},
    {"Iacute", 205},
    {"Icirc", 206},
    {"Igrave", 204},
    {"Iuml", 207},
    {"LT", 60},
    {"NewLine", 10},
    {"Ntilde", 209},
    {"Oacute", 211},
    {"Ocirc", 212},
    {"Ograve", 210},
    {"Oslash", 216},
    {"Otilde", 213},
    {"Ouml", 214},
    {"QUOT", 34},
    {"THORN", 222},
    {"Tab", 9},
    {"Uacute", 218},
    {"Ucirc", 219},
    {"Ugrave", 217},
    {"UnderBar", 95},
    {"Uuml", 220},
    {"VerticalLine", 124},
    {"Yacute", 221},
    {"aacute", 225},
    {"acirc", 226},
    {"acute", 180},
    {"aelig", 230},
    {"agrave", 224},
    {"amp", 38},
    {"apos", 39},
    {"aring", 229},
    {"ast", 42},
    {"atilde", 227},
    {"auml", 228},
    {"brvbar", 166},
    {"bsol", 92},
    {"ccedil", 231},
    {"cedil", 184},
    {"cent", 162},
    {"colon", 58},
    {"comma", 44},
    {"commat", 64},
    {"copy", 169},
    {"curren", 164},
    {"deg", 176},
    {"divide", 247},
    {"dollar", 36},
    {"eacute", 233},
    {"ecirc", 234},
    {"egrave", 232},
    {"equals", 61},
    {"eth", 240},
    {"euml", 235},
    {"euro", 8364},
    {"excl", 33},
    {"frac12", 189},
    {"frac14", 188},
    {"frac34", 190},
    {"grave", 96},
    {"gt", 62},
    {"iacute", 237},
    {"icirc", 238},
    {"iexcl", 161},
    {"igrave", 236},
    {"iquest", 191},
    {"iuml", 239},
    {"laquo", 171},
    {"lbrace", 123},
    {"lbrack", 91},
    {"lcub", 123},
    {"lowbar", 95},
    {"lpar", 40},
    {"lsqb", 91},
    {"lt", 60},
    {"macr", 175},
    {"micro", 181},
    {"midast", 42},
    {"middot", 183},
    {"nbsp", 160},
    {"not", 172},
    {"ntilde", 241},
    {"num", 35},
    {"oacute", 243},
    {"ocirc", 244},
    {"ograve", 242},
    {"ordf", 170},
    {"ordm", 186},
    {"oslash", 248},
    {"otilde", 245},
    {"ouml", 246},
    {"para", 182},
    {"percnt", 37},
    {"period", 46},
    {"plus", 43},
    {"plusmn", 177},
    {"pound", 163},
    {"quest", 63},
    {"quot", 34},
    {"raquo", 187},
    {"rbrace", 125},
    {"rbrack", 93},
    {"rcub", 125},
    {"reg", 174},
    {"rpar", 41},
    {"rsqb", 93},
    {"sect", 167},
    {"semi", 59},
    {"shy", 173},
    {"sol", 47},
    {"sup1", 185},
    {"sup2", 178},
    {"sup3", 179},
    {"szlig", 223},
    {"thorn", 254},
    {"times", 215},
    {"uacute", 250},
    {"ucirc", 251},
    {"ugrave", 249},
    {"uml", 168},
    {"uuml", 252},
    {"verbar", 124},
    {"vert", 124},
    {"yacute", 253},
    {"yen", 165},
    {"yuml", 255},
};

static int compare_name(const void *name, const void *entity) {
    return slice_compare(*(const Slice *)name, slice_of(((const Entity *)entity)->name));
}

// The code point for a name such as "amp", or -1.
static int32_t html_entity_find(Slice name) {
    const Entity *found =
        bsearch(&name, entities, COUNT_OF(entities), sizeof *entities, compare_name);
    return found ? found->character : -1;
}

typedef struct {
    uint8_t bytes[4];
    uint8_t len;
    uint8_t source_len; // 0 where there is no escape
} Escape;

static Escape of_byte(int byte, size_t source_len) {
    return (Escape){{(uint8_t)byte}, 1, (uint8_t)source_len};
}

static Escape of_character(int32_t character, size_t source_len) {
    Escape escape = {0};
    int len = character < 0 ? 0 : u8_uctomb(escape.bytes, (ucs4_t)character, sizeof escape.bytes);
    if (len > 0) {
        escape.len = (uint8_t)len;
        escape.source_len = (uint8_t)source_len;
    }
    return escape;
}

// The number in `count` hex digits at `offset`, or -1.
static int32_t read_hex(Slice text, size_t offset, size_t count) {
    if (count == 0 || offset + count > text.len)
        return -1;
    int32_t number = 0;
    for (size_t i = offset; i < offset + count; i++) {
        int digit = encoding_hex_digit(text.data[i]);
        if (digit < 0 || number > UINT16_MAX * 2)
            return -1;
        number = number * 16 + digit;
    }
    return number;
}

static int32_t read_utf16_unit(Slice text) {
    return slice_starts_with(text, SLICE("\\u")) ? read_hex(text, 2, 4) : -1;
}

// As Python, Go, C and shells write a byte or a character: \xc3, \303, \U0001f600.
static Escape read_source_code(Slice text) {
    if (slice_at(text, 1) == 'U')
        return of_character(read_hex(text, 2, 8), 10);
    int32_t byte = slice_at(text, 1) == 'x' ? read_hex(text, 2, 2) : -1;
    if (ascii_is_one_of(slice_at(text, 1), "0123") &&
        ascii_is_one_of(slice_at(text, 2), "01234567") &&
        ascii_is_one_of(slice_at(text, 3), "01234567"))
        byte = (text.data[1] - '0') * 64 + (text.data[2] - '0') * 8 + (text.data[3] - '0');
    return byte < 0 ? (Escape){0} : of_byte(byte, 4);
}

static Escape read_json(Slice text) {
    static const char letters[] = "\"\\/'bfnrt";
    static const char meanings[] = "\"\\/'\b\f\n\r\t";
    const char *letter = text.len > 1 ? memchr(letters, text.data[1], sizeof letters - 1) : NULL;
    if (letter)
        return of_byte(meanings[letter - letters], 2);
    if (slice_at(text, 1) != 'u')
        return read_source_code(text);
    int32_t high = read_utf16_unit(text);
    if (high < 0xd800 || high > 0xdbff)
        return of_character(high, 6);
    int32_t low = read_utf16_unit(slice_skip(text, 6));
    if (low < 0xdc00 || low > 0xdfff)
        return (Escape){0};
    return of_character(0x10000 + (high - 0xd800) * 0x400 + (low - 0xdc00), 12);
}

static Escape read_percent(Slice text) {
    if (text.data[0] == '+')
        return of_byte(' ', 1);
    int32_t byte = read_hex(text, 1, 2);
    return byte < 0 ? (Escape){0} : of_byte(byte, 3);
}

static int32_t read_html_number(Slice digits) {
    if (digits.len && (digits.data[0] | 0x20) == 'x')
        return read_hex(digits, 1, digits.len - 1);
    uint64_t number = 0;
    return slice_to_unsigned(digits, INT32_MAX, &number) ? (int32_t)number : -1;
}

static Escape read_html(Slice text) {
    Slice rest = slice_skip(slice_take(text, ESCAPE_MAX_SIZE), 1);
    Slice name = slice_split(&rest, ';');
    if (!rest.data || name.len == 0)
        return (Escape){0};
    bool numeric = name.data[0] == '#';
    return of_character(numeric ? read_html_number(slice_skip(name, 1)) : html_entity_find(name),
                        name.len + 2);
}

static const struct {
    char lead, other_lead;
    Escape (*read)(Slice text);
} syntaxes[ESCAPE_COUNT] = {
    [ESCAPE_JSON] = {'\\', '\\', read_json},
    [ESCAPE_PERCENT] = {'%', '%', read_percent},
    [ESCAPE_HTML] = {'&', '&', read_html},
    [ESCAPE_FORM] = {'+', '%', read_percent},
};

// The offset of the next byte that may start an escape, or the length.
static size_t find_lead(EscapeKind kind, Slice source, size_t at) {
    char lead = syntaxes[kind].lead;
    char other = syntaxes[kind].other_lead;
    if (lead == other) {
        const char *found = memchr(source.data + at, lead, source.len - at);
        return found ? (size_t)(found - source.data) : source.len;
    }
    while (at < source.len && source.data[at] != lead && source.data[at] != other)
        at++;
    return at;
}

bool escape_undo(EscapeKind kind, Slice source, Unescaped *into) {
    if (source.len == 0 || !memchr(source.data, syntaxes[kind].lead, source.len))
        return false;
    buffer_clear(&into->text);
    into->sites.count = 0;
    size_t copied = 0;
    for (size_t at = 0; (at = find_lead(kind, source, at)) < source.len;) {
        Escape escape = syntaxes[kind].read(slice_skip(source, at));
        if (escape.source_len == 0) {
            at++;
            continue;
        }
        buffer_append(&into->text, (Slice){source.data + copied, at - copied});
        VECTOR_PUSH(&into->sites, (EscapeSite){(uint32_t)into->text.len, (uint32_t)at, escape.len,
                                               escape.source_len});
        for (size_t i = 0; i < escape.len; i++)
            buffer_append_byte(&into->text, (char)escape.bytes[i]);
        copied = at += escape.source_len;
    }
    if (copied)
        buffer_append(&into->text, slice_skip(source, copied));
    return copied > 0;
}

// Where the source of the byte at `offset` starts and ends.
static Mask trace_byte(const Unescaped *unescaped, size_t offset) {
    size_t low = 0;
    for (size_t high = unescaped->sites.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (unescaped->sites.items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0) {
        EscapeSite site = unescaped->sites.items[low - 1];
        size_t source_end = (size_t)site.source_start + site.source_len;
        if (offset - site.start < site.len)
            return (Mask){.start = site.source_start, .end = source_end};
        offset = source_end + (offset - site.start - site.len);
    }
    return (Mask){.start = offset, .end = offset + 1};
}

Mask escape_trace(const Unescaped *unescaped, Mask mask) {
    return (Mask){trace_byte(unescaped, mask.start).start, trace_byte(unescaped, mask.end - 1).end,
                  mask.name};
}

void escape_free(Unescaped *unescaped) {
    buffer_free(&unescaped->text);
    VECTOR_FREE(&unescaped->sites);
}

bool escape_may_be_cut(Slice tail) {
    return tail.len == 0 || (tail.len <= ESCAPE_MAX_SIZE &&
                             (tail.data[0] == '\\' || tail.data[0] == '%' || tail.data[0] == '&'));
}
