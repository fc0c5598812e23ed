#include "expr/template.h"

#include "base/encoding.h"
#include "expr/builtin.h"
#include "expr/lexer.h"

static bool fail_at(Error *error, Slice source, const char *at, const char *words) {
    *error = (Error){.message = slice_of(words), .column = lexer_column(source, at)};
    return false;
}

// The expression that starts `rest`, up to the first }} that is in no string and closes no object.
static bool find_expression(Slice source, Slice rest, Slice *expression, Error *error) {
    const char *start = rest.data;
    for (size_t depth = 0;;) {
        Token token = lexer_next(&rest);
        if (token.kind == TOKEN_FAULT && slice_contains(rest, SLICE("}}")))
            return fail_at(error, source, token.text.data, token.fault);
        if (token.kind == TOKEN_FAULT || token.kind == TOKEN_END)
            return fail_at(error, source, start - 2,
                           "this {{ has no closing }}; to send the braces, write {{ \"{{\" }}");
        if (slice_is(token.text, "{")) {
            depth++;
        } else if (slice_is(token.text, "}") && depth > 0) {
            depth--;
        } else if (slice_is(token.text, "}") && slice_starts_with(rest, SLICE("}"))) {
            *expression = slice_trim((Slice){start, (size_t)(token.text.data - start)});
            return true;
        }
    }
}

static bool compile_part(ExprCompiler *compiler, Slice source, Slice directory, Slice *rest,
                         TemplatePart *part, Error *error) {
    size_t opening = slice_find(*rest, SLICE("{{"));
    part->literal = arena_copy(expr_compiler_arena(compiler), slice_take(*rest, opening));
    *rest = slice_skip(*rest, part->literal.len + 2);
    if (opening == SLICE_NOT_FOUND)
        return true;
    Slice expression;
    if (!find_expression(source, *rest, &expression, error))
        return false;
    part->expr = expr_compile(compiler, expression, directory, error);
    if (!part->expr) {
        error->column += lexer_column(source, expression.data) - 1;
        return false;
    }
    *rest = slice_skip(*rest, (size_t)(expression.data - rest->data) + expression.len);
    *rest = slice_skip(*rest, slice_find(*rest, SLICE("}}")) + 2);
    return true;
}

const Template *template_compile(ExprCompiler *compiler, Slice source, Slice directory,
                                 Error *error) {
    VECTOR(TemplatePart) parts = {0};
    Slice rest = source;
    bool compiled = true;
    do {
        TemplatePart part = {0};
        compiled = compile_part(compiler, source, directory, &rest, &part, error);
        VECTOR_PUSH(&parts, part);
    } while (compiled && rest.len);
    Template *template = NULL;
    if (compiled) {
        Arena *arena = expr_compiler_arena(compiler);
        template = ARENA_NEW(arena, Template);
        *template = (Template){ARENA_COPY_ARRAY(arena, parts.items, parts.count), parts.count};
    }
    VECTOR_FREE(&parts);
    return template;
}

bool template_is_literal(const Template *template, Slice *text) {
    if (template->parts[0].expr)
        return false;
    *text = template->parts[0].literal;
    return true;
}

static bool is_one_expression(const Template *template) {
    return template->part_count == 1 && template->parts[0].expr &&
           template->parts[0].literal.len == 0;
}

static bool refuse_length(const Evaluation *evaluation, Error *error) {
    return error_set(error, evaluation->arena, "the text is over the limit of %d MiB",
                     EVALUATOR_MAX_TEXT_MIB);
}

static bool write_text(Value value, const char *part, const Expr *expr,
                       const Evaluation *evaluation, Slice *text, Error *error) {
    if (value.kind == VALUE_NIL)
        return error_set(error, evaluation->arena, "%s%.*s is nil, which cannot be written as text",
                         part, SLICE_ARG(expr->facts.source));
    *text = builtin_text_of(value, evaluation->arena);
    return text->len <= EVALUATOR_MAX_TEXT || refuse_length(evaluation, error);
}

static bool evaluate_text(const Expr *expr, const Evaluation *evaluation, Slice *text,
                          Error *error) {
    Value value;
    return expr_evaluate(expr, evaluation, &value, error) &&
           write_text(value, "", expr, evaluation, text, error);
}

// Whether the literal that ends `url` has a / of the path or a ?. The two slashes after the scheme
// are not of the path.
static bool reaches_path(Slice url, size_t literal_len) {
    size_t scheme = slice_find(url, SLICE("://"));
    bool has_scheme = scheme != SLICE_NOT_FOUND && slice_find(url, SLICE("/")) > scheme;
    for (size_t i = url.len - literal_len; i < url.len; i++) {
        if (url.data[i] == '?' || (url.data[i] == '/' && (!has_scheme || i > scheme + 2)))
            return true;
    }
    return false;
}

static bool is_raw(const Expr *expr) {
    return expr->root->op == OP_CALL && expr->root->function->traits & FUNCTION_RAW;
}

static bool write_parts(const Template *template, const Evaluation *evaluation, bool is_url,
                        Buffer *out, Error *error) {
    bool encodes = false;
    for (size_t i = 0; i < template->part_count && !out->overflowed; i++) {
        const TemplatePart *part = &template->parts[i];
        buffer_append(out, part->literal);
        if (!part->expr || out->overflowed)
            break;
        encodes = encodes || (is_url && reaches_path(buffer_slice(out), part->literal.len));
        Slice text = {0};
        if (!evaluate_text(part->expr, evaluation, &text, error))
            return false;
        if (encodes && !is_raw(part->expr))
            encoding_write_percent(out, text, SPACE_AS_PERCENT);
        else
            buffer_append(out, text);
    }
    return !out->overflowed || refuse_length(evaluation, error);
}

static bool render(const Template *template, const Evaluation *evaluation, bool is_url, Slice *text,
                   Error *error) {
    if (template_is_literal(template, text))
        return true;
    if (is_one_expression(template))
        return evaluate_text(template->parts[0].expr, evaluation, text, error);
    Buffer out = {.ceiling = EVALUATOR_MAX_TEXT};
    bool rendered = write_parts(template, evaluation, is_url, &out, error);
    if (rendered)
        *text = arena_copy(evaluation->arena, buffer_slice(&out));
    buffer_free(&out);
    return rendered;
}

bool template_text(const Template *template, const Evaluation *evaluation, Slice *text,
                   Error *error) {
    return render(template, evaluation, false, text, error);
}

bool template_url(const Template *template, const Evaluation *evaluation, Slice *url,
                  Error *error) {
    return render(template, evaluation, true, url, error);
}

bool template_value(const Template *template, const Evaluation *evaluation, Value *value,
                    Error *error) {
    if (is_one_expression(template))
        return expr_evaluate(template->parts[0].expr, evaluation, value, error);
    Slice text = {0};
    if (!template_text(template, evaluation, &text, error))
        return false;
    *value = value_string(text);
    return true;
}

bool template_texts(const Template *template, const Evaluation *evaluation, Texts *texts,
                    Error *error) {
    Value value;
    if (!template_value(template, evaluation, &value, error))
        return false;
    bool is_list = value.kind == VALUE_LIST;
    size_t count = is_list ? value.len : 1;
    Slice *items = ARENA_ARRAY(evaluation->arena, Slice, count);
    *texts = (Texts){items, count};
    for (size_t i = 0; i < count; i++) {
        if (!write_text(is_list ? value.items[i] : value, is_list ? "an element of " : "",
                        template->parts[0].expr, evaluation, &items[i], error))
            return false;
        if (items[i].len == 0)
            items[i] = SLICE("");
    }
    return true;
}
