#include "import/postman/substitution.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "import/postman/entry.h"

// A name holds no brace.
bool substitution_next(Slice *rest, Slice *before, Slice *name) {
    size_t start = 0; // of the name, once two braces have opened one
    for (size_t at = 1; at < rest->len; at++) {
        const char *here = rest->data + at;
        if (*here == '{') {
            start = here[-1] == '{' ? at + 1 : 0;
        } else if (*here == '}' && start && at > start && at + 1 < rest->len && here[1] == '}') {
            *before = slice_take(*rest, start - 2);
            *name = slice_skip(slice_take(*rest, at), start);
            *rest = slice_skip(*rest, at + 2);
            return true;
        } else if (*here == '}') {
            start = 0;
        }
    }
    return false;
}

// As the inner one of {{url_{{stage}}}} is.
static bool is_inside_name(Slice before, Slice after) {
    const char *brace = memrchr(before.data, '{', before.len);
    if (!brace || brace == before.data || brace[-1] != '{' ||
        slice_contains(slice_skip(before, (size_t)(brace - before.data)), SLICE("}")))
        return false;
    return !slice_contains(slice_split(&after, '}'), SLICE("{")) &&
           slice_starts_with(after, SLICE("}"));
}

// Postman writes these where the API description that it converted has no example.
static bool is_placeholder(Slice word) {
    return slice_is_among(word, "string integer long number float double boolean object array byte "
                                "binary date dateTime date-time time email password uri url uuid "
                                "token") ||
           slice_is(word, "API Key") || slice_is(word, "Bearer Token");
}

// The text, with a missing value for each placeholder that is a whole value and no tag of markup.
static void write_literal(Buffer *out, ImportPlan *plan, Slice text) {
    const bool is_markup = slice_contains(text, SLICE("</"));
    for (size_t at; (at = slice_find(text, SLICE("<"))) != SLICE_NOT_FOUND;) {
        const Slice before = slice_take(text, at);
        buffer_append(out, before);
        text = slice_skip(text, at + 1);
        Slice rest = slice_take(text, sizeof "Bearer Token>"), word = slice_split(&rest, '>');
        const Slice written = buffer_slice(out);
        const bool starts_value = written.len
                                      ? ascii_is_one_of(written.data[written.len - 1], "\"/=,") ||
                                            slice_ends_with(written, SLICE("Bearer "))
                                      : !is_markup;
        if (rest.data && is_placeholder(word) && starts_value &&
            (!rest.len || ascii_is_one_of(rest.data[0], "\"/?&,."))) {
            buffer_append(out, import_env_missing(plan, word,
                                                  "the collection has only the placeholder <%.*s>",
                                                  SLICE_ARG(word))
                                   ->text);
            text = slice_skip(text, word.len + 1);
        } else {
            buffer_append_byte(out, '<');
        }
    }
    buffer_append(out, text);
}

Slice substitution_text(Store *store, Slice source) {
    Buffer text = {0};
    for (Slice before, name; substitution_next(&source, &before, &name);) {
        if (is_inside_name(before, source)) {
            const char *brace = memrchr(before.data, '{', before.len);
            buffer_append(&text, slice_take(before, (size_t)(brace - before.data) - 1));
            slice_split(&source, '}');
            source = slice_skip(source, 1);
            Slice whole = {brace - 1, (size_t)(source.data - brace) + 1};
            buffer_append(&text, import_env_missing(store->plan, whole,
                                                    "a plan cannot work out the name in %.*s",
                                                    SLICE_ARG(whole))
                                     ->text);
            continue;
        }
        write_literal(&text, store->plan, before);
        buffer_append(&text, import_text_template(store->plan, store_read(store, name).text));
    }
    write_literal(&text, store->plan, source);
    return buffer_finish(&text, &store->plan->arena);
}

JsTerm substitution_term(Store *store, Slice source) {
    Arena *arena = &store->plan->arena;
    JsTerm sum = js_term_string(arena, SLICE(""));
    for (Slice before, name; sum.type && substitution_next(&source, &before, &name);) {
        sum = js_term_add(arena, sum, js_term_string(arena, before));
        sum = js_term_add(arena, sum, store_read(store, name));
    }
    return js_term_add(arena, sum, js_term_string(arena, source));
}

bool substitution_literal(Store *store, Slice source, const char *what, Slice *literal) {
    ImportPlan *plan = store->plan;
    *literal = import_env_expand(plan, substitution_text(store, source));
    bool is_known = import_text_is_literal(plan, *literal);
    if (!is_known)
        import_plan_loss(plan, store->step,
                         "the %s %.*s is left out, because it cannot be a template", what,
                         SLICE_ARG(source));
    return is_known;
}

void substitution_add_field(Store *store, Value entry, ImportFields *fields) {
    Arena *arena = &store->plan->arena;
    Slice name;
    if (!substitution_literal(store, entry_text(entry, "key", arena), "name", &name) || !name.len)
        return;
    Slice value = substitution_text(store, entry_text(entry, "value", arena));
    IMPORT_PUSH(store->plan, fields, (Field){name, value});
}
