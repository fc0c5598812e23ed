#include "expr/parser.h"

#include "base/text.h"

enum { LONGEST_TOKEN_SHOWN = 40 };

Token parser_take(Parser *parser) {
    Token token = parser->token;
    parser->taken = parser->rest.data;
    parser->token = lexer_next(&parser->rest);
    return token;
}

bool parser_sees(const Parser *parser, const char *text) {
    const Token *token = &parser->token;
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           token->text.data[0] == text[0] && slice_is(token->text, text);
}

bool parser_accept(Parser *parser, const char *text) {
    if (!parser_sees(parser, text))
        return false;
    parser_take(parser);
    return true;
}

bool parser_expect(Parser *parser, const char *text) {
    if (parser_accept(parser, text))
        return true;
    parser_fail_expected(parser, arena_format(parser->arena, "\"%s\"", text).data, "");
    return false;
}

Node *parser_fail(Parser *parser, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *parser->error = (Error){.message = arena_vformat(parser->arena, format, arguments),
                             .column = lexer_column(parser->source, at)};
    va_end(arguments);
    return NULL;
}

Node *parser_fail_expected(Parser *parser, const char *wanted, const char *cure) {
    Token found = parser->token;
    const char *at = found.text.data;
    if (found.kind == TOKEN_FAULT)
        return parser_fail(parser, at, "%s", found.fault);
    if (found.kind == TOKEN_END || found.kind == TOKEN_STRING)
        return parser_fail(parser, at, "expected %s, found %s%s", wanted,
                           found.kind == TOKEN_END ? "the end" : "a string", cure);
    Slice shown = text_cut(found.text, LONGEST_TOKEN_SHOWN);
    return parser_fail(parser, at, "expected %s, found \"%.*s\"%s", wanted, SLICE_ARG(shown), cure);
}

bool parser_descend(Parser *parser) {
    if (parser->depth++ <= EXPR_MAX_DEPTH)
        return true;
    parser_fail(parser, parser->token.text.data,
                "the expression is nested more than %d levels deep", EXPR_MAX_DEPTH);
    return false;
}

Node *parser_add(Parser *parser, const char *start, Node draft) {
    draft.text = (Slice){start, (size_t)(parser->taken - start)};
    return node_add(draft, parser->arena, &parser->memo_count);
}

bool parser_pattern(Parser *parser, const Node *operand, const Pattern **pattern) {
    if (!node_is_literal(operand, VALUE_STRING))
        return true;
    if (slice_contains(value_text(operand->literal), SLICE("\b")))
        return parser_fail(parser, operand->text.data,
                           "between double quotes \\b is a backspace, not a word's edge; put the "
                           "regular expression in single quotes, with no double ones around them");
    Error fault;
    *pattern = pattern_compile(value_text(operand->literal), PATTERN_PCRE, parser->arena, &fault);
    if (*pattern)
        return true;
    parser_fail(parser, operand->text.data, "bad regular expression: %.*s",
                SLICE_ARG(fault.message));
    // Escapes would shift the place.
    if (operand->text.len == operand->literal.len + 2)
        parser->error->column += fault.column;
    return false;
}
