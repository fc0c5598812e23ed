// The grammar of terms: literals, names, calls and brackets, with their keys and indexes.
#include "expr/parser.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"
#include "expr/function.h"
#include "expr/xpath.h"
#include "value/json.h"

static const Value *read_file(Parser *parser, Slice path, const char *at) {
    Buffer bytes = {0};
    Error error = {0};
    bool is_read = file_read(path, FILE_MAX_SIZE, &bytes, parser->arena, &error);
    Slice content = buffer_finish(&bytes, parser->arena);
    if (!is_read) {
        parser_fail(parser, at, "cannot read \"%.*s\": %.*s", SLICE_ARG(path),
                    SLICE_ARG(error.message));
        return NULL;
    }
    Value *value = ARENA_NEW(parser->arena, Value);
    *value = text_is_utf8(content) ? value_string(text_skip_bom(content))
                                   : value_of_text(VALUE_BYTES, content);
    table_add(parser->files, path)->constant = value;
    return value;
}

static Node *add_file(Parser *parser, const char *start, const Node *argument) {
    if (!node_is_literal(argument, VALUE_STRING))
        return parser_fail(
            parser, argument->text.data,
            "a file is read when the plan loads, so its path must be written out, in quotes");
    Slice path = file_join(parser->arena, parser->directory, value_text(argument->literal));
    const TableSlot *known = table_find(parser->files, path);
    const Value *value = known ? known->constant : read_file(parser, path, argument->text.data);
    if (value)
        parser->files_digest = slice_hash(value_text(*value), parser->files_digest);
    return value ? parser_add(parser, start, (Node){.op = OP_LITERAL, .literal = *value}) : NULL;
}

static bool prepare_pattern(Parser *parser, const Node *pattern, Node *call) {
    if (!parser_pattern(parser, pattern, &call->pattern))
        return false;
    return !call->pattern || pattern_group_count(call->pattern) > 0 ||
           parser_fail(parser, pattern->text.data, "%s", function_needs_group);
}

// A node's whole text may be shown, since a scrubber would know any secret in it.
static bool prepare_xpath(Parser *parser, const Node *path, Node *call) {
    call->reshaped = true;
    if (!node_is_literal(path, VALUE_STRING))
        return true;
    Slice source = value_text(path->literal);
    call->reshaped =
        slice_contains(source, SLICE("substring")) || slice_contains(source, SLICE("translate"));
    Error error = {0};
    return xpath_check(source, parser->arena, &error) ||
           parser_fail(parser, path->text.data, "%.*s", SLICE_ARG(error.message));
}

// The call's source runs from `start` to the last token taken. NULL on a fault.
static Node *function_node_add(Parser *parser, const char *start, const Function *function,
                               Node **arguments, size_t count) {
    if (!function_takes(function, count))
        return parser_fail(parser, start, "%s is given %zu argument%s; write %s(%s)",
                           function->name, count, count == 1 ? "" : "s", function->name,
                           function->usage);
    Node call = {.op = OP_CALL, .function = function, .varies = function->traits & FUNCTION_VARIES};
    if (count == 0)
        return parser_add(parser, start, call);
    if (slice_is(SLICE("file"), function->name))
        return add_file(parser, start, arguments[0]);
    call.subject = arguments[0];
    call.operands = arguments + 1;
    call.operand_count = (uint32_t)count - 1;
    const Node *last = arguments[count - 1];
    if ((function->traits & FUNCTION_CAPTURES && !prepare_pattern(parser, last, &call)) ||
        (function->traits & FUNCTION_XPATH && !prepare_xpath(parser, last, &call)))
        return NULL;
    return parser_add(parser, start, call);
}

typedef VECTOR(Node *) Nodes;

static const struct {
    const char *word;
    Value value;
} constants[] = {
    {"true", {.kind = VALUE_BOOLEAN, .boolean = true}},
    {"false", {.kind = VALUE_BOOLEAN}},
    {"nil", {.kind = VALUE_NIL}},
    {"null", {.kind = VALUE_NIL}},
};

static Node *add_literal(Parser *parser, const char *start, Value value) {
    return parser_add(parser, start, (Node){.op = OP_LITERAL, .literal = value});
}

static Node *parse_digits(Parser *parser) {
    Slice text = parser_take(parser).text;
    if (number_scan(text) == text.len)
        return add_literal(parser, text.data, value_of_text(VALUE_NUMBER, text));
    Nanos duration = 0;
    if (clock_parse_duration(text, &duration))
        return add_literal(parser, text.data, value_duration(duration));
    if (text.data[0] == '0' && ascii_is_digit(text.data[1]))
        return parser_fail(parser, text.data,
                           "a number has no leading zero; quote it if it is text");
    return parser_fail(parser, text.data,
                       "%.*s is neither a number nor a duration such as 250ms, 1.5s, 2m, 1h or 30d",
                       SLICE_ARG(text));
}

static Node *parse_string(Parser *parser) {
    Slice text = parser_take(parser).text;
    Value value = value_string((Slice){text.data + 1, text.len - 2});
    Error fault;
    if (text.data[0] == '"' && !json_parse(text, parser->arena, &value, &fault))
        return parser_fail(parser, text.data,
                           "a string in double quotes takes only JSON's escapes; write a regular "
                           "expression in single quotes");
    return add_literal(parser, text.data, value);
}

static bool parse_item(Parser *parser, Nodes *nodes) {
    Node *item = parser_expression(parser);
    if (item)
        VECTOR_PUSH(nodes, item);
    return item != NULL;
}

static bool parse_member(Parser *parser, Nodes *nodes) {
    if (parser->token.kind != TOKEN_STRING) {
        parser_fail_expected(parser, "a key in quotes", "");
        return false;
    }
    Node *key = parse_string(parser);
    if (key)
        VECTOR_PUSH(nodes, key);
    return key && parser_expect(parser, ":") && parse_item(parser, nodes);
}

// From an opening bracket through `closer`.
static bool parse_sequence(Parser *parser, bool (*parse)(Parser *, Nodes *), const char *closer,
                           Nodes *nodes) {
    parser_take(parser);
    while (!parser_accept(parser, closer)) {
        if (!parse(parser, nodes))
            return false;
        if (!parser_accept(parser, ","))
            return parser_expect(parser, closer);
    }
    return true;
}

static Value fold(Op op, const Nodes *nodes, Arena *arena) {
    if (op == OP_LIST) {
        Value *items = ARENA_ARRAY(arena, Value, nodes->count);
        for (size_t i = 0; i < nodes->count; i++)
            items[i] = nodes->items[i]->literal;
        return value_list(items, nodes->count);
    }
    Member *members = ARENA_ARRAY(arena, Member, nodes->count / 2);
    for (size_t i = 0; i + 1 < nodes->count; i += 2)
        members[i / 2] =
            (Member){value_text(nodes->items[i]->literal), nodes->items[i + 1]->literal};
    return value_object(arena, members, nodes->count / 2);
}

static Node *add_collection(Parser *parser, const char *start, Op op, const Nodes *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        if (nodes->items[i]->op != OP_LITERAL)
            return parser_add(parser, start,
                              (Node){.op = (uint8_t)op,
                                     .operands = nodes->items,
                                     .operand_count = (uint32_t)nodes->count});
    }
    return add_literal(parser, start, fold(op, nodes, parser->arena));
}

static bool check_keys_differ(Parser *parser, const Nodes *nodes) {
    Table seen = {0};
    const Node *repeated = NULL;
    for (size_t i = 0; i < nodes->count && !repeated; i += 2) {
        Slice key = value_text(nodes->items[i]->literal);
        if (table_find(&seen, key))
            repeated = nodes->items[i];
        else
            table_add(&seen, key);
    }
    table_free(&seen);
    if (repeated)
        parser_fail(parser, repeated->text.data, "duplicate key %.*s", SLICE_ARG(repeated->text));
    return !repeated;
}

static Node *parse_collection(Parser *parser, Op op) {
    const char *start = parser->token.text.data;
    if (op == OP_OBJECT && slice_starts_with(parser->rest, SLICE("{")))
        return parser_fail(parser, start, "this is already an expression; leave out the {{ and }}");
    Nodes nodes = {0};
    bool parsed = op == OP_LIST ? parse_sequence(parser, parse_item, "]", &nodes)
                                : parse_sequence(parser, parse_member, "}", &nodes) &&
                                      check_keys_differ(parser, &nodes);
    Node *node = parsed ? add_collection(parser, start, op, &nodes) : NULL;
    VECTOR_FREE(&nodes);
    return node;
}

static Node *parse_call(Parser *parser, Slice name) {
    const Function *function = function_find(name);
    if (!function) {
        Suggestion suggestion = {.typed = name};
        for (const Function *known = function_table; known->name; known++)
            suggestion_offer(&suggestion, slice_of(known->name));
        if (slice_is(name, "length") || slice_is(name, "size") || slice_is(name, "count"))
            suggestion.best = SLICE("len");
        return parser_fail(parser, name.data, "unknown function \"%.*s\"%s", SLICE_ARG(name),
                           suggestion_words(&suggestion, parser->arena));
    }
    Nodes arguments = {0};
    Node *call =
        parse_sequence(parser, parse_item, ")", &arguments)
            ? function_node_add(parser, name.data, function, arguments.items, arguments.count)
            : NULL;
    VECTOR_FREE(&arguments);
    return call;
}

static Node *fail_unknown_name(Parser *parser, Slice word) {
    const Function *function = function_find(word);
    if (function)
        return parser_fail(parser, word.data, "%s is a function; write %s(%s)", function->name,
                           function->name, function->usage);
    Suggestion suggestion = {.typed = word};
    for (Name name = 0; name < NAME_COUNT; name++)
        if (name_text(name))
            suggestion_offer(&suggestion, slice_of(name_text(name)));
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        suggestion_offer(&suggestion, slice_of(constants[i].word));
    const char *cure = suggestion_words(&suggestion, parser->arena);
    if (!*cure && parser->list)
        cure =
            arena_format(parser->arena, "; a key of the element is it.%.*s", SLICE_ARG(word)).data;
    else if (!*cure && word.data != parser->source.data && parser->token.kind != TOKEN_KEY)
        cure = "; text needs quotes";
    return parser_fail(parser, word.data, "unknown name \"%.*s\"%s", SLICE_ARG(word), cure);
}

static Node *parse_name(Parser *parser, Slice word) {
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (slice_is(word, constants[i].word))
            return add_literal(parser, word.data, constants[i].value);
    }
    Name name = name_find(word);
    if (name != NAME_COUNT)
        return parser_add(parser, word.data, (Node){.op = OP_NAME, .name = (uint8_t)name});
    if (!slice_is(word, "it"))
        return fail_unknown_name(parser, word);
    if (!parser->list)
        return parser_fail(
            parser, word.data,
            "\"it\" has a meaning only in the parentheses after where, map, all, any or none");
    return parser_add(parser, word.data,
                      (Node){.op = OP_IT, .uses_it = true, .reshaped = parser->list->reshaped});
}

static Node *parse_word(Parser *parser) {
    if (parser_sees_operator(parser))
        return parser_fail_expected(parser, "a value", "");
    Slice word = parser_take(parser).text;
    if (parser_sees(parser, "("))
        return parse_call(parser, word);
    Node *node = parse_name(parser, word);
    if (node && parser_sees(parser, "-") && parser->token.text.data == parser->taken)
        return parser_fail(parser, parser->taken,
                           "subtraction needs a space on each side of the -");
    return node;
}

static Node *parse_group(Parser *parser) {
    const char *start = parser_take(parser).text.data;
    Node *inner = parser_expression(parser);
    if (inner && parser_sees(parser, ","))
        return parser_fail(parser, start, "a list is written in square brackets, as in [1, 2]");
    return inner && parser_expect(parser, ")") ? inner : NULL;
}

static Node *parse_head(Parser *parser) {
    if (parser->token.kind == TOKEN_DIGITS)
        return parse_digits(parser);
    if (parser->token.kind == TOKEN_STRING)
        return parse_string(parser);
    if (parser->token.kind == TOKEN_WORD)
        return parse_word(parser);
    if (parser_sees(parser, "("))
        return parse_group(parser);
    if (parser_sees(parser, "["))
        return parse_collection(parser, OP_LIST);
    if (parser_sees(parser, "{"))
        return parse_collection(parser, OP_OBJECT);
    return parser_fail_expected(parser, "a value", "");
}

static Node *add_field(Parser *parser, const char *start, Node *subject, Slice key) {
    return parser_add(
        parser, start,
        (Node){.op = OP_FIELD, .subject = subject, .key = key, .name = (uint8_t)name_find(key)});
}

static Node *parse_key(Parser *parser, const char *start, Node *subject) {
    Slice key = slice_skip(parser_take(parser).text, 1);
    if (parser_sees(parser, "("))
        return parser_fail(parser, key.data,
                           "a value has no methods; write a function or an operator, as in len(x) "
                           "or x contains y");
    return add_field(parser, start, subject, key);
}

// Leaves the bound NULL where `follower` comes at once.
static bool parse_bound(Parser *parser, const char *follower, Node **bound) {
    if (parser_sees(parser, follower))
        return true;
    *bound = parser_expression(parser);
    return *bound != NULL;
}

static Node *parse_brackets(Parser *parser, const char *start, Node *subject) {
    parser_take(parser);
    if (parser_sees(parser, "*"))
        return parser_fail(parser, parser->token.text.data,
                           "there is no [*]; write xs map (it.id) or xs all (it.id > 0)");
    Node *bounds[2] = {0};
    if (!parse_bound(parser, ":", &bounds[0]))
        return NULL;
    bool is_slice = parser_accept(parser, ":") || !bounds[0];
    if ((is_slice && !parse_bound(parser, "]", &bounds[1])) || !parser_expect(parser, "]"))
        return NULL;
    if (!is_slice && node_is_literal(bounds[0], VALUE_STRING))
        return add_field(parser, start, subject, value_text(bounds[0]->literal));
    return parser_add(parser, start,
                      (Node){.op = is_slice ? OP_SLICE : OP_INDEX,
                             .subject = subject,
                             .operands = bounds,
                             .operand_count = is_slice ? 2 : 1});
}

Node *parser_term(Parser *parser) {
    const char *start = parser->token.text.data;
    Node *node = parse_head(parser);
    while (node && (parser->token.kind == TOKEN_KEY || parser_sees(parser, "[")))
        node = parser->token.kind == TOKEN_KEY ? parse_key(parser, start, node)
                                               : parse_brackets(parser, start, node);
    return node;
}
