#include "expr/lexer.h"

#include <unistr.h>

typedef struct {
    const char *text;
    const char *fault; // where the symbol is another language's
} Symbol;

static const char curly_quote[] = "this is a curly quote; write a straight \" or '";

// Longest first.
static const Symbol long_symbols[] = {
    {"===", "\"===\" is not an operator; write =="},
    {"!==", "\"!==\" is not an operator; write !="},
    {"“", curly_quote},
    {"”", curly_quote},
    {"‘", curly_quote},
    {"’", curly_quote},
    {"\xc2\xa0", "this is a no-break space; write a plain one"},
    {"==", NULL},
    {"!=", NULL},
    {"<=", NULL},
    {">=", NULL},
    {"&&", NULL},
    {"||", NULL},
    {"<>", "\"<>\" is not an operator; write !="},
    {"=>", "\"=>\" is not an operator; write >="},
    {"=<", "\"=<\" is not an operator; write <="},
    {"=~", "\"=~\" is not an operator; write matches"},
    {"=", "\"=\" does not compare; write =="},
    {"&", "\"&\" is not an operator; write and"},
    {"|", "\"|\" is not an operator; write or"},
    {"$", "\"$\" starts no name; a path starts at a name, as in body.id"},
};

static bool is_word_byte(char c) {
    return ascii_is_alnum(c) || c == '_';
}

static Token token(TokenKind kind, Slice text, size_t len) {
    return (Token){.kind = kind, .text = slice_take(text, len)};
}

static Token fault(Slice text, size_t offset, const char *words) {
    return (Token){TOKEN_FAULT, slice_take(slice_skip(text, offset), 1), words};
}

static Token scan_word(Slice text) {
    size_t len = 1;
    while (is_word_byte(slice_at(text, len)))
        len++;
    return token(TOKEN_WORD, text, len);
}

static bool continues_key(Slice rest) {
    char c = slice_at(rest, 0);
    return is_word_byte(c) || c == '-' ||
           ((unsigned char)c >= 0x80 && !slice_starts_with(rest, SLICE("\xc2\xa0")));
}

static Token scan_key(Slice text) {
    size_t len = 1;
    while (continues_key(slice_skip(text, len)))
        len++;
    if (len == 1)
        return fault(text, 1, "expected a key after the dot; write any other key as [\"a key\"]");
    if (text.data[len - 1] == '-' && (slice_at(text, len) == ' ' || slice_at(text, len) == '('))
        return fault(text, len - 1, "subtraction needs a space on each side of the -");
    return token(TOKEN_KEY, text, len);
}

static Token scan_digits(Slice text) {
    size_t len = 1;
    for (;; len++) {
        char c = slice_at(text, len), before = text.data[len - 1];
        bool in_exponent = (c == '+' || c == '-') && (before == 'e' || before == 'E');
        if (!is_word_byte(c) && c != '.' && !in_exponent)
            return token(TOKEN_DIGITS, text, len);
    }
}

static Token scan_string(Slice text) {
    char quote = text.data[0];
    for (size_t i = 1; i < text.len; i++) {
        if (text.data[i] == quote)
            return token(TOKEN_STRING, text, i + 1);
        if (text.data[i] == '\\' && quote == '"')
            i++;
    }
    return fault(text, 0, "this string has no closing quote");
}

static Token scan_symbol(Slice text) {
    for (const Symbol *it = long_symbols; it < long_symbols + COUNT_OF(long_symbols); it++) {
        if (it->text[0] == text.data[0] && slice_starts_with(text, slice_of(it->text)))
            return it->fault ? fault(text, 0, it->fault)
                             : token(TOKEN_SYMBOL, text, strlen(it->text));
    }
    int len = u8_mblen((const uint8_t *)text.data, text.len);
    return token(TOKEN_SYMBOL, text, len > 0 ? (size_t)len : 1);
}

static Token scan(Slice text) {
    if (text.len == 0)
        return token(TOKEN_END, text, 0);
    char first = text.data[0];
    if (ascii_is_digit(first))
        return scan_digits(text);
    if (is_word_byte(first))
        return scan_word(text);
    if (first == '.')
        return scan_key(text);
    return first == '"' || first == '\'' ? scan_string(text) : scan_symbol(text);
}

Token lexer_next(Slice *rest) {
    while (rest->len && ascii_is_one_of(rest->data[0], " \t\r\n"))
        *rest = slice_skip(*rest, 1);
    Token next = scan(*rest);
    if (next.kind != TOKEN_FAULT)
        *rest = slice_skip(*rest, next.text.len);
    return next;
}

uint32_t lexer_column(Slice source, const char *at) {
    return (uint32_t)u8_mbsnlen((const uint8_t *)source.data, (size_t)(at - source.data)) + 1;
}
