#include "import/postman/item_url.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "import/postman/entry.h"
#include "import/postman/substitution.h"
#include "value/json.h"

static void write_escaping(Buffer *out, Slice text, const char *delimiters) {
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_one_of(text.data[i], delimiters))
            buffer_format(out, "%%%02X", text.data[i]);
        else
            buffer_append_byte(out, text.data[i]);
    }
}

static void write_query(Buffer *out, Value url, Arena *arena) {
    Value pairs = entry_enabled(url, "query", arena);
    for (size_t i = 0; i < pairs.len; i++) {
        buffer_append_byte(out, i ? '&' : '?');
        write_escaping(out, entry_text(pairs.items[i], "key", arena), "&#=");
        if (value_at(pairs.items[i], "value").kind <= VALUE_NIL)
            continue;
        buffer_append_byte(out, '=');
        write_escaping(out, entry_text(pairs.items[i], "value", arena), "&#");
    }
}

// A segment such as `:id` or `:id.json` names a path variable.
static void write_segment(Buffer *out, Store *store, Value url, Slice segment) {
    Arena *arena = &store->plan->arena;
    if (segment.len < 2 || segment.data[0] != ':') {
        buffer_append(out, segment);
        return;
    }
    Slice rest = slice_skip(segment, 1), name = slice_split(&rest, '.');
    Value value = entry_lookup(url, "variable", name, arena);
    if (json_plain_text(value, arena).len)
        buffer_append(out, json_plain_text(value, arena));
    else
        buffer_format(out, slice_contains(name, SLICE("{")) ? ":%.*s" : "{{%.*s}}",
                      SLICE_ARG(name));
    buffer_append(out, slice_skip(segment, name.len + 1));
}

static void write_path(Buffer *out, Store *store, Value url, Slice path) {
    while (path.data) {
        write_segment(out, store, url, slice_split(&path, '/'));
        buffer_append_text(out, path.data ? "/" : "");
    }
}

// Postman sends the parts, and reads `raw` only where there are none.
static Slice source_of(Store *store, Value url) {
    Arena *arena = &store->plan->arena;
    Slice host = entry_joined(value_at(url, "host"), '.', arena);
    Buffer out = {0};
    if (!host.len) {
        Slice raw = url.kind == VALUE_STRING ? value_text(url) : entry_text(url, "raw", arena);
        write_path(&out, store, url, slice_split(&raw, '?'));
        buffer_format(&out, raw.data ? "?%.*s" : "%.*s", SLICE_ARG(raw));
        return slice_trim(buffer_finish(&out, arena));
    }
    Slice scheme = entry_text(url, "protocol", arena), port = entry_text(url, "port", arena);
    Slice user = entry_text(value_at(url, "auth"), "user", arena);
    Slice password = entry_text(value_at(url, "auth"), "password", arena);
    Slice path = entry_joined(value_at(url, "path"), '/', arena);
    buffer_format(&out, "%.*s%s", SLICE_ARG(scheme), scheme.len ? "://" : "");
    if (user.len || password.len)
        buffer_format(&out, "%.*s:%.*s@", SLICE_ARG(user), SLICE_ARG(password));
    buffer_format(&out, "%.*s%s%.*s", SLICE_ARG(host), port.len ? ":" : "", SLICE_ARG(port));
    if (path.len && (path.data[0] != '/' || value_at(url, "path").kind == VALUE_LIST))
        buffer_append_byte(&out, '/');
    write_path(&out, store, url, path);
    write_query(&out, url, arena);
    return slice_trim(buffer_finish(&out, arena));
}

// Whether a piece of a URL holds the start of its path or query.
static bool ends_origin(Slice piece) {
    size_t scheme = slice_find(piece, SLICE("://"));
    Slice rest = slice_skip(piece, scheme < slice_find(piece, SLICE("/")) ? scheme + 3 : 0);
    return slice_contains(rest, SLICE("/")) || slice_contains(rest, SLICE("?"));
}

// A URL cannot do without any variable before its path.
static void require_origin(Store *store, Slice rest) {
    for (Slice before, name; substitution_next(&rest, &before, &name) && !ends_origin(before);)
        store_require(store, name);
}

// Postman puts a value in as it is, and vero encodes it as one component. That matters to one that
// holds a delimiter or an escape, or that is named as a part of a URL.
static bool needs_raw(ImportPlan *plan, Slice expression) {
    static const char *const endings[] = {"url",  "uri",      "path", "link",
                                          "href", "location", "query"};
    Slice value = import_env_expand(plan, import_text_template(plan, expression));
    for (size_t i = 0; i < value.len; i++)
        if (strchr("/?%&=+,:;@", value.data[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        Slice ending = slice_of(endings[i]);
        if (slice_ends_with_caseless(expression, ending))
            return true;
    }
    return false;
}

// As Postman does, beyond the spaces and the non-ASCII text that vero encodes too.
static Slice escaped(Slice url, Arena *arena) {
    Buffer out = {0};
    write_escaping(&out, slice_split(&url, '?'), "\"<>`{}");
    if (url.data) {
        buffer_append_byte(&out, '?');
        write_escaping(&out, url, "\"'<>");
    }
    return buffer_finish(&out, arena);
}

static Slice with_raw_values(ImportPlan *plan, Slice url) {
    Buffer out = {0};
    bool past_origin = false;
    while (url.len) {
        ImportPiece piece = import_text_next(plan, &url);
        past_origin |= ends_origin(piece.literal);
        buffer_append(&out, piece.literal);
        if (!piece.expression.len)
            break;
        Slice mark = import_text_template(plan, piece.expression);
        bool is_raw = past_origin && needs_raw(plan, piece.expression);
        buffer_append(&out, is_raw ? import_text_wrap(plan, mark, "raw") : mark);
    }
    return buffer_finish(&out, &plan->arena);
}

static bool lacks_scheme(ImportPlan *plan, Slice url) {
    Slice known = import_env_expand(plan, url);
    Slice start = import_text_next(plan, &(Slice){known.data, known.len}).literal;
    return start.len && slice_find(known, SLICE("://")) > slice_find(known, SLICE("/")) - 1;
}

Slice item_url(Store *store, Value url) {
    ImportPlan *plan = store->plan;
    Slice source = source_of(store, url);
    require_origin(store, source);
    Slice text = with_raw_values(plan, escaped(substitution_text(store, source), &plan->arena));
    return lacks_scheme(plan, text) ? import_text_join(plan, SLICE("http://"), text) : text;
}
