#include "import/postman/json_source.h"

#include "import/import_body.h"
#include "import/import_env.h"
#include "import/import_text.h"
#include "import/postman/js_token.h"
#include "import/postman/substitution.h"
#include "value/json.h"

// Of the string that starts the text, with its quotes.
static size_t string_length(Slice text) {
    size_t at = 1;
    while (at < text.len && text.data[at] != '"')
        at += text.data[at] == '\\' ? 2 : 1;
    return at + 1;
}

Slice json_source_without_comments(Slice source, Arena *arena) {
    Buffer out = {0};
    while (source.len) {
        size_t len = js_token_comment_length(source);
        if (!len) {
            len = source.data[0] == '"' ? string_length(source) : 1;
            buffer_append(&out, slice_take(source, len));
        }
        source = slice_skip(source, len);
    }
    return buffer_finish(&out, arena);
}

// A string that is one template takes the type of its value, so each gets the type it has in
// Postman.
static void write_template(Buffer *out, Store *store, Slice name, bool is_quoted) {
    Arena *arena = &store->plan->arena;
    JsTerm term = store_read(store, name), typed = term;
    if (is_quoted)
        typed = js_term_as_string(arena, term);
    else if (term.type == TERM_STRING || term.type == TERM_ANY)
        typed = js_term_call(arena, TERM_ANY, "json", js_term_as_string(arena, term));
    Slice mark = import_text_template(store->plan, typed.type ? typed.text : term.text);
    buffer_format(out, "\"%.*s\"", SLICE_ARG(mark));
}

// Postman puts a value between the quotes as it is, so its escapes are JSON's. A plan would escape
// them again.
static Slice with_escapes_read(Store *store, Slice text) {
    ImportPlan *plan = store->plan;
    Buffer out = {0};
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        buffer_append(&out, piece.literal);
        if (!piece.expression.len)
            break;
        Slice mark = import_text_template(plan, piece.expression);
        Slice known = import_env_expand(plan, mark);
        Slice quoted = arena_format(&plan->arena, "\"%.*s\"", SLICE_ARG(known));
        if (!json_parse(quoted, &plan->arena, &(Value){0}, &(Error){0}))
            import_plan_todo(plan, &store->step->notes,
                             "%.*s is escaped in this JSON, but Postman sends it as it is",
                             SLICE_ARG(piece.expression));
        else if (slice_contains(known, SLICE("\\")))
            mark = import_text_template(plan, arena_format(&plan->arena, "json('\"' + %.*s + '\"')",
                                                           SLICE_ARG(piece.expression)));
        buffer_append(&out, mark);
    }
    return buffer_finish(&out, &plan->arena);
}

static void write_string(Buffer *out, Store *store, Slice string, bool is_pasted) {
    Slice text = substitution_text(store, string);
    Slice read = is_pasted ? with_escapes_read(store, text) : text;
    Slice rest = string, before, name;
    if (slice_equal(text, read) && substitution_next(&rest, &before, &name) && before.len == 1 &&
        rest.len == 1)
        write_template(out, store, name, true);
    else
        buffer_append(out, read);
}

static void write_between_strings(Buffer *out, Store *store, Slice rest) {
    for (Slice before, name; substitution_next(&rest, &before, &name);) {
        buffer_append(out, before);
        write_template(out, store, name, false);
    }
    buffer_append(out, rest);
}

bool json_source_parse(Store *store, Slice source, size_t escaped_len, Value *json) {
    Arena *arena = &store->plan->arena;
    const char *pasted = source.data + escaped_len;
    Buffer out = {0};
    while (source.len) {
        bool is_string = source.data[0] == '"';
        Slice part =
            slice_take(source, is_string ? string_length(source) : slice_find(source, SLICE("\"")));
        if (is_string)
            write_string(&out, store, part, part.data >= pasted);
        else
            write_between_strings(&out, store, part);
        source = slice_skip(source, part.len);
    }
    Error error;
    return json_parse(buffer_finish(&out, arena), arena, json, &error) &&
           import_body_is_writable(store->plan, *json);
}
