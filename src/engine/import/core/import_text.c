#include "import/core/import_text.h"

#include "base/encoding.h"
#include "base/system.h"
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

// The `env` of an imported plan.

// Variables that read each other many times over would otherwise grow without bound.
enum { MOST_EXPANSIONS = 256 };

static ImportVariable *add_variable(ImportPlan *plan, Slice title) {
    ImportVariable *variable = ARENA_NEW(&plan->arena, ImportVariable);
    Slice name = import_name_make(plan, title, NAME_CAMEL, "value");
    variable->name = import_name_claim(plan, &plan->env_names, name, "");
    Slice expression = arena_format(&plan->arena, "env.%.*s", SLICE_ARG(variable->name));
    variable->text = import_text_template(plan, expression);
    table_add(&plan->variables, variable->name)->pointer = variable;
    IMPORT_PUSH(plan, &plan->env, variable);
    return variable;
}

ImportVariable *import_env_add(ImportPlan *plan, Slice title, Value value) {
    ImportVariable *variable = add_variable(plan, title);
    variable->value = value;
    if (value.kind == VALUE_ABSENT)
        import_env_hide(plan, variable);
    return variable;
}

ImportVariable *import_env_missing(ImportPlan *plan, Slice title, const char *format, ...) {
    ImportVariable *variable = import_env_add(plan, title, value_string(SLICE("")));
    va_list arguments;
    va_start(arguments, format);
    variable->missing = arena_vformat(&plan->arena, format, arguments);
    va_end(arguments);
    return variable;
}

// The shell's own value of one of these would be sent to a server by accident.
static bool belongs_to_system(Slice name) {
    return slice_is_among(
        name, "HOME HOSTNAME LANG LOGNAME MAIL PATH PWD SHELL SHLVL TERM USER USERNAME");
}

void import_env_hide(ImportPlan *plan, ImportVariable *variable) {
    if (variable->secret_ref.len)
        return;
    Slice name = import_name_make(plan, variable->name, NAME_UPPER, "SECRET");
    if (belongs_to_system(name))
        name = import_text_join(plan, SLICE("API_"), name);
    variable->secret_ref = import_name_claim(plan, &plan->secret_refs, name, "_");
}

ImportVariable *import_env_external(ImportPlan *plan, Slice name) {
    TableSlot *slot = table_find(&plan->externals, name);
    if (slot)
        return slot->pointer;
    ImportVariable *variable = add_variable(plan, name);
    variable->secret_ref = arena_copy(&plan->arena, name);
    if (!table_find(&plan->secret_refs, name))
        table_add(&plan->secret_refs, variable->secret_ref);
    table_add(&plan->externals, variable->secret_ref)->pointer = variable;
    return variable;
}

ImportVariable *import_env_next_read(const ImportPlan *plan, Slice *expression) {
    for (size_t at; (at = slice_find(*expression, SLICE("env."))) != SLICE_NOT_FOUND;) {
        *expression = slice_skip(*expression, at + strlen("env."));
        size_t len = 0;
        while (len < expression->len && ascii_is_alnum(expression->data[len]))
            len++;
        const TableSlot *slot = table_find(&plan->variables, slice_take(*expression, len));
        if (slot)
            return slot->pointer;
    }
    return NULL;
}

static void expand(ImportPlan *plan, Buffer *out, Slice text, size_t *budget) {
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        buffer_append(out, piece.literal);
        if (!piece.expression.len)
            return;
        Slice read = piece.expression;
        if (slice_starts_with(read, SLICE("raw(")))
            read = slice_skip(slice_take(read, read.len - 1), strlen("raw("));
        const ImportVariable *variable = import_env_find(plan, read);
        if (variable && *budget && !variable->secret_ref.len && !variable->missing.len &&
            value_has_text(variable->value)) {
            --*budget;
            expand(plan, out, value_text(variable->value), budget);
        } else {
            buffer_append(out, import_text_template(plan, piece.expression));
        }
    }
}

Slice import_env_expand(ImportPlan *plan, Slice text) {
    if (import_text_is_literal(plan, text))
        return text;
    Buffer out = {0};
    size_t budget = MOST_EXPANSIONS;
    expand(plan, &out, text, &budget);
    return buffer_finish(&out, &plan->arena);
}

bool import_env_is_all_read(const ImportPlan *plan, Slice text) {
    while (text.len) {
        Slice expression = import_text_next(plan, &text).expression;
        if (expression.len && !import_env_find(plan, expression))
            return false;
    }
    return true;
}

const ImportVariable *import_env_find(const ImportPlan *plan, Slice expression) {
    if (!slice_starts_with(expression, SLICE("env.")))
        return NULL;
    const TableSlot *slot = table_find(&plan->variables, slice_skip(expression, strlen("env.")));
    return slot ? slot->pointer : NULL;
}
