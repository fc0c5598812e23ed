#include "expr/template.h"

#include "base/encoding.h"
#include "expr/function.h"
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

void template_write(Buffer *out, const Template *template) {
    for (size_t i = 0; i < template->part_count; i++) {
        const TemplatePart part = template->parts[i];
        buffer_append(out, part.literal);
        if (part.expr)
            buffer_format(out, "{{ %.*s }}", SLICE_ARG(slice_trim(expr_facts(part.expr)->source)));
    }
}

bool template_is_raw(const Template *template) {
    return is_one_expression(template) &&
           url_marks_piece(template->parts[0].expr->root, (Value){0}).kind == URL_PIECE_RAW;
}

typedef enum { AS_TEXT, AS_VALUE, AS_URL } Purpose;

typedef struct {
    Purpose purpose;
    Buffer out;
    UrlMarks marks;
    const Expr *latest;  // of those written so far, unless it is a raw()
    const Expr *culprit; // of the fault in `marks`; NULL where that is in literal text
} Writer;

static void note_piece(Writer *writer, UrlPiece piece) {
    if (writer->purpose == AS_TEXT || writer->out.overflowed)
        return;
    if (writer->purpose == AS_VALUE && writer->out.len > URL_MARKS_MAX_TEXT) {
        writer->marks = 0;
        return;
    }
    UrlFault before = url_marks_fault(writer->marks);
    writer->marks = url_marks_append(writer->marks, buffer_slice(&writer->out), piece);
    UrlFault after = url_marks_fault(writer->marks);
    if (after != before)
        writer->culprit =
            piece.kind == URL_PIECE_LITERAL && after == URL_FAULT_FRAGMENT ? NULL : writer->latest;
}

static bool write_expression(Writer *writer, const Expr *expr, bool encodes,
                             const Evaluation *evaluation, Error *error) {
    Value value;
    Slice text = {0};
    if (!expr_evaluate(expr, evaluation, &value, error) ||
        !write_text(value, "", expr, evaluation, &text, error))
        return false;
    UrlPiece piece = url_marks_piece(expr->root, value);
    size_t start = writer->out.len;
    if (piece.kind != URL_PIECE_RAW)
        writer->latest = expr;
    if (encodes && piece.kind != URL_PIECE_RAW && !(value.flags & VALUE_URL_PATH)) {
        encoding_write_percent(&writer->out, text, SPACE_AS_PERCENT);
        piece.marks = 0;
    } else {
        buffer_append(&writer->out, text);
    }
    piece.len = writer->out.len - start;
    note_piece(writer, piece);
    return true;
}

static bool write_parts(Writer *writer, const Template *template, const Evaluation *evaluation,
                        Error *error) {
    Buffer *out = &writer->out;
    bool encodes = false;
    for (size_t i = 0; i < template->part_count && !out->overflowed; i++) {
        const TemplatePart *part = &template->parts[i];
        buffer_append(out, part->literal);
        note_piece(writer, (UrlPiece){.kind = URL_PIECE_LITERAL, .len = part->literal.len});
        if (!part->expr || out->overflowed)
            break;
        encodes = encodes ||
                  (writer->purpose == AS_URL && reaches_path(buffer_slice(out), part->literal.len));
        if (!write_expression(writer, part->expr, encodes, evaluation, error))
            return false;
    }
    return !out->overflowed || refuse_length(evaluation, error);
}

static bool render(Writer *writer, const Template *template, const Evaluation *evaluation,
                   Slice *text, Error *error) {
    writer->out.ceiling = EVALUATOR_MAX_TEXT;
    bool rendered = write_parts(writer, template, evaluation, error);
    if (rendered)
        *text = arena_copy(evaluation->arena, buffer_slice(&writer->out));
    buffer_free(&writer->out);
    return rendered;
}

bool template_text(const Template *template, const Evaluation *evaluation, Slice *text,
                   Error *error) {
    if (template_is_literal(template, text))
        return true;
    if (is_one_expression(template))
        return evaluate_text(template->parts[0].expr, evaluation, text, error);
    return render(&(Writer){.purpose = AS_TEXT}, template, evaluation, text, error);
}

bool template_url(const Template *template, const Evaluation *evaluation, TemplateUrl *url,
                  Error *error) {
    *url = (TemplateUrl){0};
    if (template_is_literal(template, &url->text)) {
        url->fault = slice_contains(url->text, SLICE("#")) ? URL_FAULT_FRAGMENT : URL_FAULT_NONE;
        return true;
    }
    Writer writer = {.purpose = AS_URL};
    if (!render(&writer, template, evaluation, &url->text, error))
        return false;
    url->fault = url_marks_final_fault(writer.marks, url->text);
    url->culprit = url->fault == url_marks_fault(writer.marks) ? writer.culprit : writer.latest;
    return true;
}

bool template_value(const Template *template, const Evaluation *evaluation, Value *value,
                    Error *error) {
    Slice text = {0};
    if (is_one_expression(template)) {
        if (!expr_evaluate(template->parts[0].expr, evaluation, value, error))
            return false;
        if (value->kind == VALUE_STRING && template_is_raw(template))
            value->url_marks = url_marks_append(0, SLICE(""), (UrlPiece){.kind = URL_PIECE_RAW});
        return true;
    }
    Writer writer = {.purpose = AS_VALUE};
    ValueSecrecy mark = VALUE_PUBLIC;
    Evaluation marking = *evaluation;
    marking.highest_mark = &mark;
    if (!template_is_literal(template, &text) && !render(&writer, template, &marking, &text, error))
        return false;
    *value = value_string(text);
    value->url_marks = writer.marks;
    // Where its secret parts were listed, the words around them need no hiding.
    value->secrecy = (uint8_t)(mark && evaluation->secrets ? VALUE_HOLDS_SECRET : mark);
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
