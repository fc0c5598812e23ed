#include "expr/function_node.h"

#include "base/file.h"
#include "base/text.h"
#include "expr/function.h"
#include "expr/xpath.h"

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

Node *function_node_add(Parser *parser, const char *start, const Function *function,
                        Node **arguments, size_t count) {
    if (!function_takes(function, count))
        return parser_fail(parser, start, "%s is given %zu argument%s; write %s(%s)",
                           function->name, count, count == 1 ? "" : "s", function->name,
                           function->usage);
    Node call = {.op = OP_CALL, .function = function, .varies = function->traits & FUNCTION_VARIES};
    if (count == 0)
        return parser_add(parser, start, call);
    if (!function->body)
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
