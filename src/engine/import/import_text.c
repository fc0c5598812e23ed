#include "import/import_text.h"

#include "base/encoding.h"
#include "base/random.h"
#include "base/text.h"

#include <inttypes.h>

enum { INDEX_DIGITS = 8 };

static void draw_prefix(ImportPlan *plan) {
    uint64_t drawn = 0;
    random_fill(&drawn, sizeof drawn);
    plan->mark_prefix = arena_format(&plan->arena, "q%016" PRIx64, drawn);
}

Slice import_text_template(ImportPlan *plan, Slice expression) {
    if (!plan->mark_prefix.len)
        draw_prefix(plan);
    TableSlot *slot = table_find(&plan->marks, expression);
    if (!slot) {
        Slice kept = arena_copy(&plan->arena, expression);
        slot = table_add(&plan->marks, kept);
        slot->index = plan->expressions.count;
        IMPORT_PUSH(plan, &plan->expressions, kept);
    }
    return arena_format(&plan->arena, "%s%0*zu", plan->mark_prefix.data, INDEX_DIGITS, slot->index);
}

static size_t find_mark(const ImportPlan *plan, Slice text) {
    bool may_hold = plan->mark_prefix.len && text.len >= plan->mark_prefix.len + INDEX_DIGITS;
    return may_hold ? slice_find(text, plan->mark_prefix) : SLICE_NOT_FOUND;
}

ImportPiece import_text_next(const ImportPlan *plan, Slice *rest) {
    ImportPiece piece = {.literal = slice_take(*rest, find_mark(plan, *rest))};
    *rest = slice_skip(*rest, piece.literal.len + plan->mark_prefix.len);
    uint64_t index = 0;
    if (rest->len &&
        slice_to_unsigned(slice_take(*rest, INDEX_DIGITS), plan->expressions.count - 1, &index))
        piece.expression = plan->expressions.items[index];
    *rest = slice_skip(*rest, INDEX_DIGITS);
    return piece;
}

bool import_text_is_literal(const ImportPlan *plan, Slice text) {
    return find_mark(plan, text) == SLICE_NOT_FOUND;
}

Slice import_text_sole_expression(const ImportPlan *plan, Slice text) {
    ImportPiece piece = import_text_next(plan, &text);
    return piece.literal.len || text.len ? SLICE("") : piece.expression;
}

Slice import_text_wrap(ImportPlan *plan, Slice text, const char *function) {
    if (import_text_is_literal(plan, text))
        return text;
    Buffer out = {0};
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        buffer_append(&out, piece.literal);
        if (!piece.expression.len)
            break;
        Slice call = arena_format(&plan->arena, "%s(%s)", function, piece.expression.data);
        buffer_append(&out, import_text_template(plan, call));
    }
    return buffer_finish(&out, &plan->arena);
}

Slice import_text_raw_url(ImportPlan *plan, Slice url) {
    size_t scheme = slice_find(url, SLICE("://"));
    size_t path = scheme < slice_find(url, SLICE("/")) ? scheme + strlen("://") : 0;
    while (path < url.len && url.data[path] != '/' && url.data[path] != '?')
        path++;
    return import_text_join(plan, slice_take(url, path),
                            import_text_wrap(plan, slice_skip(url, path), "raw"));
}

Slice import_text_join(ImportPlan *plan, Slice first, Slice second) {
    Buffer out = {0};
    buffer_append(&out, first);
    buffer_append(&out, second);
    return buffer_finish(&out, &plan->arena);
}

// A brace before a template would be read as the start of it.
static void write_braces(Buffer *out, ImportPiece piece, TextPlace place) {
    const char *format = place == TEXT_IN_URL ? "{{ raw(\"" : "{{ \"";
    for (Slice rest = piece.literal; rest.len;) {
        buffer_append(out, slice_split(&rest, '{'));
        if (!rest.data)
            return;
        bool is_pair = slice_starts_with(rest, SLICE("{"));
        if (is_pair || (!rest.len && piece.expression.len))
            buffer_format(out, "%s%s\"%s }}", format, is_pair ? "{{" : "{",
                          place == TEXT_IN_URL ? ")" : "");
        else
            buffer_append_byte(out, '{');
        rest = slice_skip(rest, is_pair);
    }
}

static void write_binary(Buffer *out, Slice bytes, TextPlace place) {
    buffer_append_text(out, place == TEXT_IN_URL ? "{{ raw(base64Decode(\"" : "{{ base64Decode(\"");
    encoding_write_base64(out, bytes);
    buffer_append_text(out, place == TEXT_IN_URL ? "\")) }}" : "\") }}");
}

void import_text_write(Buffer *out, const ImportPlan *plan, Slice text, TextPlace place) {
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        if (place == TEXT_IN_COMMENT)
            buffer_append(out, piece.literal);
        else if (text_is_utf8(piece.literal))
            write_braces(out, piece, place);
        else
            write_binary(out, piece.literal, place);
        if (!piece.expression.len)
            return;
        buffer_append_text(out, "{{ ");
        buffer_append(out, piece.expression);
        buffer_append_text(out, " }}");
    }
}
