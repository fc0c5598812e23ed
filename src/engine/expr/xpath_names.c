#include "expr/xpath_names.h"

#include "base/buffer.h"

static bool starts_name(char c) {
    return ascii_is_letter(c) || c == '_' || (uint8_t)c >= 0x80;
}

static size_t name_length(Slice text) {
    size_t len = 0;
    while (len < text.len && (starts_name(text.data[len]) || ascii_is_digit(text.data[len]) ||
                              ascii_is_one_of(text.data[len], "-.")))
        len++;
    return len;
}

// A string, a name with its prefix, or else one character.
static Slice first_token(Slice path) {
    char first = path.data[0];
    if (first == '"' || first == '\'')
        return slice_take(path, 2 + slice_find(slice_skip(path, 1), slice_take(path, 1)));
    if (!starts_name(first))
        return slice_take(path, 1);
    size_t len = name_length(path);
    Slice rest = slice_skip(path, len);
    if (slice_starts_with(rest, SLICE(":*")))
        len += 2;
    else if (slice_starts_with(rest, SLICE(":")) && !slice_starts_with(rest, SLICE("::")))
        len += 1 + name_length(slice_skip(rest, 1));
    return slice_take(path, len);
}

// By section 3.7 of the standard, which tells the element `div` from the operator.
static bool is_followed_by_operand(Slice token, bool is_operand) {
    char first = token.data[0];
    if (first == '*' || starts_name(first))
        return !is_operand && first != 'e' && first != 'E'; // libxml2 takes 1e3 as a number
    return ascii_is_space(first) ? is_operand : ascii_is_one_of(first, "@:([,/|+-=!<>");
}

// As opposed to a function, an axis or a name with a prefix.
static bool is_bare_name(Slice token, Slice rest) {
    rest = slice_trim(rest);
    return starts_name(token.data[0]) && !slice_contains(token, SLICE(":")) &&
           !slice_starts_with(rest, SLICE("(")) && !slice_starts_with(rest, SLICE("::"));
}

const char *xpath_names_widen(Slice path, XpathNames names, Arena *arena) {
    Buffer wide = {0};
    for (bool is_operand = true; path.len;) {
        Slice token = first_token(path);
        path = slice_skip(path, token.len);
        if (names == XPATH_NAMES_PLAIN || !is_operand || !is_bare_name(token, path))
            buffer_append(&wide, token);
        else if (names == XPATH_NAMES_IN_NAMESPACES)
            buffer_format(&wide, "*[local-name()='%.*s']", SLICE_ARG(token));
        else
            buffer_format(&wide, "*[local-name()='%.*s' or substring-after(name(),':')='%.*s']",
                          SLICE_ARG(token), SLICE_ARG(token));
        is_operand = is_followed_by_operand(token, is_operand);
    }
    return buffer_finish(&wide, arena).data;
}
