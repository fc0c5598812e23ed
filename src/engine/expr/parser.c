#include "expr/parser.h"

#include "base/error.h"
#include "base/file.h"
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

// Counts one level of nesting, which the caller takes off `depth` again. Fails past the limit.
static bool parser_descend(Parser *parser) {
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

// From loosest to tightest.
typedef enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_PIPELINE,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
} Level;

typedef struct {
    const char *text;
    Level level;
    Op op;
    Relation relation;
    NumberOperation operation;
} Operator;

static const Operator operators[] = {
    {"==", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_EQUAL},
    {"!=", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_UNEQUAL},
    {"<", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_LESS},
    {"<=", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_LESS | RELATION_EQUAL},
    {">", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_GREATER},
    {">=", LEVEL_COMPARISON, OP_COMPARE, .relation = RELATION_GREATER | RELATION_EQUAL},
    {"count", LEVEL_COMPARISON, OP_COUNT, .relation = RELATION_EQUAL},
    {"in", LEVEL_COMPARISON, .op = OP_IN},
    {"contains", LEVEL_COMPARISON, .op = OP_CONTAINS},
    {"startsWith", LEVEL_COMPARISON, .op = OP_STARTS_WITH},
    {"endsWith", LEVEL_COMPARISON, .op = OP_ENDS_WITH},
    {"matches", LEVEL_COMPARISON, .op = OP_MATCHES},
    {"is", LEVEL_COMPARISON, .op = OP_IS},
    {"all", LEVEL_COMPARISON, .op = OP_ALL},
    {"any", LEVEL_COMPARISON, .op = OP_ANY},
    {"none", LEVEL_COMPARISON, .op = OP_NONE},
    {"where", LEVEL_PIPELINE, .op = OP_WHERE},
    {"map", LEVEL_PIPELINE, .op = OP_MAP},
    {"+", LEVEL_SUM, OP_ARITHMETIC, .operation = NUMBER_ADD},
    {"-", LEVEL_SUM, OP_ARITHMETIC, .operation = NUMBER_SUBTRACT},
    {"*", LEVEL_PRODUCT, OP_ARITHMETIC, .operation = NUMBER_MULTIPLY},
    {"/", LEVEL_PRODUCT, OP_ARITHMETIC, .operation = NUMBER_DIVIDE},
    {"%", LEVEL_PRODUCT, OP_ARITHMETIC, .operation = NUMBER_REMAINDER},
    {"and", LEVEL_AND, .op = OP_AND},
    {"&&", LEVEL_AND, .op = OP_AND},
    {"or", LEVEL_OR, .op = OP_OR},
    {"||", LEVEL_OR, .op = OP_OR},
};

const char *parser_operator(size_t index) {
    return index < COUNT_OF(operators) ? operators[index].text : NULL;
}

bool parser_operator_is_loop(size_t index) {
    return node_is_loop(&(Node){.op = (uint8_t)operators[index].op});
}

static const struct {
    const char *name;
    ValueKind kind;
    bool integer;
} types[] = {
    {"string", VALUE_STRING, false}, {"number", VALUE_NUMBER, false},
    {"integer", VALUE_NUMBER, true}, {"boolean", VALUE_BOOLEAN, false},
    {"list", VALUE_LIST, false},     {"object", VALUE_OBJECT, false},
    {"nil", VALUE_NIL, false},       {"null", VALUE_NIL, false},
};

static Node *parse_level(Parser *parser, Level level);

static const Operator *next_operator(const Parser *parser) {
    for (size_t i = 0; parser->token.kind != TOKEN_END && i < COUNT_OF(operators); i++) {
        if (parser_sees(parser, operators[i].text))
            return &operators[i];
    }
    return NULL;
}

static bool sees_not(const Parser *parser) {
    return parser_sees(parser, "not") || parser_sees(parser, "!");
}

bool parser_sees_operator(const Parser *parser) {
    return next_operator(parser) || sees_not(parser);
}

static Node *parse_nested(Parser *parser, Level level) {
    Node *node = parser_descend(parser) ? parse_level(parser, level) : NULL;
    parser->depth--;
    return node;
}

Node *parser_expression(Parser *parser) {
    return parse_nested(parser, LEVEL_OR);
}

static Node *parse_negation(Parser *parser) {
    const char *start = parser_take(parser).text.data;
    Node *subject = parse_nested(parser, LEVEL_SIGN);
    if (!subject)
        return NULL;
    Node negation = {.op = OP_NEGATE, .subject = subject};
    if (node_is_literal(subject, VALUE_NUMBER)) {
        Slice negated = number_negate(value_text(subject->literal), parser->arena);
        negation = (Node){.op = OP_LITERAL, .literal = value_of_text(VALUE_NUMBER, negated)};
    }
    return parser_add(parser, start, negation);
}

static Node *parse_prefixed(Parser *parser, Level level) {
    if (parser_sees(parser, "-"))
        return parse_negation(parser);
    if (level > LEVEL_NOT || !sees_not(parser))
        return parser_term(parser);
    const char *start = parser_take(parser).text.data;
    Node *subject = parse_nested(parser, LEVEL_NOT);
    return subject ? parser_add(parser, start, (Node){.op = OP_NOT, .subject = subject}) : NULL;
}

static Node *parse_type(Parser *parser, const char *start, Node *subject) {
    if (sees_not(parser))
        return parser_fail(parser, parser->token.text.data, "not goes in front: not (x is nil)");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (parser_accept(parser, types[i].name))
            return parser_add(
                parser, start,
                (Node){.op = OP_IS, .subject = subject, .type = {types[i].kind, types[i].integer}});
    }
    Buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        buffer_format(&known, "%s%s", i ? ", " : "; the types are ", types[i].name);
    return parser_fail_expected(parser, "a type", buffer_finish(&known, parser->arena).data);
}

static Node *parse_schema(Parser *parser, const char *start, Node *subject) {
    if (parser->token.kind != TOKEN_STRING)
        return parser_fail_expected(parser, "the schema's path in quotes", "");
    const Node *path = parser_term(parser);
    if (!path)
        return NULL;
    if (path->op != OP_LITERAL)
        return parser_fail(parser, path->text.data, "a schema's path must be a plain string");
    FileDigest digest;
    file_digest_start(&digest, parser->schemas_digest);
    const Schema *schema =
        schema_load(parser->schemas, parser->directory, value_text(path->literal), parser->error);
    file_digest_stop(&digest);
    parser->files_digest += *parser->schemas_digest;
    if (!schema) {
        parser->error->column = lexer_column(parser->source, path->text.data);
        return NULL;
    }
    return parser_add(parser, start,
                      (Node){.op = OP_MATCHES_SCHEMA, .subject = subject, .schema = schema});
}

static Node *parse_loop_body(Parser *parser, const Operator *loop, const Node *list) {
    if (!parser_accept(parser, "(")) {
        Slice cure =
            arena_format(parser->arena, "; write xs %s (…), with it as the element", loop->text);
        return parser_fail_expected(parser, "\"(\"", cure.data);
    }
    const Node *outer = parser->list;
    parser->list = list;
    Node *body = parser_expression(parser);
    parser->list = outer;
    return body && parser_expect(parser, ")") ? body : NULL;
}

static Relation parse_count_relation(Parser *parser, const Operator *count) {
    const Operator *comparison = next_operator(parser);
    if (!comparison || comparison->op != OP_COMPARE)
        return count->relation;
    parser_take(parser);
    return comparison->relation;
}

static Node *parse_step(Parser *parser, const char *start, Node *subject, const Operator *infix) {
    parser_take(parser);
    if (infix->op == OP_IS)
        return parse_type(parser, start, subject);
    if (infix->op == OP_MATCHES && parser_accept(parser, "schema"))
        return parse_schema(parser, start, subject);
    Node *operand = NULL;
    Node step = {
        .op = (uint8_t)infix->op, .subject = subject, .operands = &operand, .operand_count = 1};
    if (infix->op == OP_ARITHMETIC)
        step.operation = infix->operation;
    else if (infix->relation)
        step.relation =
            infix->op == OP_COUNT ? parse_count_relation(parser, infix) : infix->relation;
    operand = node_is_loop(&step) ? parse_loop_body(parser, infix, subject)
                                  : parse_level(parser, infix->level + 1);
    if (!operand || (infix->op == OP_MATCHES && !parser_pattern(parser, operand, &step.pattern)))
        return NULL;
    return parser_add(parser, start, step);
}

// What may not follow an operator's right side, though it starts like more of the expression.
static bool check_follower(Parser *parser, const Operator *last) {
    const Operator *next = next_operator(parser);
    const char *at = parser->token.text.data;
    if (next && next->level == LEVEL_COMPARISON && last->level == LEVEL_COMPARISON)
        parser_fail(parser, at,
                    "comparisons do not chain; join them with and, as in 1 < x and x < 5");
    else if ((next && next->level > last->level) || parser->token.kind == TOKEN_KEY ||
             parser_sees(parser, "["))
        parser_fail(parser, at, "to go on from the result of \"%s\", put it in parentheses",
                    last->text);
    else
        return true;
    return false;
}

static Node *parse_level(Parser *parser, Level level) {
    const char *start = parser->token.text.data;
    Node *node = parse_prefixed(parser, level);
    while (node) {
        if (sees_not(parser))
            return parser_fail(parser, parser->token.text.data, "not goes in front: not (x in xs)");
        const Operator *infix = next_operator(parser);
        if (!infix || infix->level < level)
            break;
        node = parse_step(parser, start, node, infix);
        if (node && !check_follower(parser, infix))
            return NULL;
    }
    return node;
}

Node *parser_parse(Parser *parser) {
    parser->rest = parser->source;
    parser_take(parser);
    if (parser->token.kind == TOKEN_END)
        return parser_fail(parser, parser->source.data, "the expression is empty");
    Node *root = parser_expression(parser);
    if (!root || parser->token.kind == TOKEN_END)
        return root;
    Suggestion suggestion = {.typed = parser->token.text};
    for (size_t i = 0; parser->token.kind == TOKEN_WORD && i < COUNT_OF(operators); i++)
        suggestion_offer(&suggestion, slice_of(operators[i].text));
    return parser_fail_expected(parser, "an operator",
                                suggestion_words(&suggestion, parser->arena));
}
