#include "import/postman/json_source.h"

#include "import/import_body.h"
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

static void write_string(Buffer *out, Store *store, Slice string) {
    Slice rest = string, before, name;
    if (substitution_next(&rest, &before, &name) && before.len == 1 && rest.len == 1)
        write_template(out, store, name, true);
    else
        buffer_append(out, substitution_text(store, string));
}

static void write_between_strings(Buffer *out, Store *store, Slice rest) {
    for (Slice before, name; substitution_next(&rest, &before, &name);) {
        buffer_append(out, before);
        write_template(out, store, name, false);
    }
    buffer_append(out, rest);
}

bool json_source_parse(Store *store, Slice source, Value *json) {
    Arena *arena = &store->plan->arena;
    Buffer out = {0};
    while (source.len) {
        bool is_string = source.data[0] == '"';
        Slice part =
            slice_take(source, is_string ? string_length(source) : slice_find(source, SLICE("\"")));
        (is_string ? write_string : write_between_strings)(&out, store, part);
        source = slice_skip(source, part.len);
    }
    Error error;
    return json_parse(buffer_finish(&out, arena), arena, json, &error) &&
           import_body_is_writable(store->plan, *json);
}
