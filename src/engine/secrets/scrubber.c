#include "secrets/scrubber.h"

#include "secrets/secret_search.h"
#include "value/json.h"

// Past the part of a body that is written, enough to see the @ after a password or the colon after
// a key.
enum { PLACE_LOOKAHEAD = 4096 };

struct Scrubber {
    SecretSearch search;
    Scrubber *parent; // or NULL
    Unescaped unescaped;
    Masks masks; // of the text in hand
    uint64_t version;
    bool is_off;
};

Scrubber *scrubber_new(void) {
    return MEMORY_NEW(Scrubber);
}

Scrubber *scrubber_new_child(Scrubber *parent) {
    Scrubber *scrubber = scrubber_new();
    scrubber->parent = parent;
    return scrubber;
}

Scrubber *scrubber_copy(const Scrubber *scrubber) {
    Scrubber *copy = scrubber_new();
    copy->version = scrubber_version(scrubber);
    copy->is_off = scrubber->is_off;
    for (; scrubber; scrubber = scrubber->parent)
        secret_search_add_all(&copy->search, &scrubber->search);
    return copy;
}

void scrubber_free(Scrubber *scrubber) {
    if (!scrubber)
        return;
    secret_search_free(&scrubber->search);
    escape_free(&scrubber->unescaped);
    VECTOR_FREE(&scrubber->masks);
    free(scrubber);
}

void scrubber_switch_off(Scrubber *scrubber) {
    scrubber->is_off = true;
}

bool scrubber_is_off(const Scrubber *scrubber) {
    return scrubber->is_off;
}

static void add_part(Scrubber *scrubber, Slice name, Slice part) {
    if (part.len >= SECRET_MIN_INFERRED_SIZE)
        secret_search_add(&scrubber->search, name, part);
}

static void add_strings(Scrubber *scrubber, Slice name, Value value) {
    if (value.kind == VALUE_STRING)
        add_part(scrubber, name, value_text(value));
    for (size_t i = 0; i < value_child_count(value); i++)
        add_strings(scrubber, name, value_child(value, i));
}

// What matters in `Bearer TOKEN`, `sid=VALUE` or a key file in JSON also travels without the rest.
static void add_parts(Scrubber *scrubber, Slice name, Slice value) {
    size_t word = 0;
    while (ascii_is_alnum(slice_at(value, word)) || ascii_is_one_of(slice_at(value, word), "_-."))
        word++;
    if (ascii_is_one_of(slice_at(value, word), " ="))
        add_part(scrubber, name, slice_skip(value, word + 1));
    if (!ascii_is_one_of(slice_at(value, 0), "{["))
        return;
    Arena arena = {0};
    Value document;
    if (json_parse(value, &arena, &document, &(Error){0}))
        add_strings(scrubber, name, document);
    arena_free(&arena);
}

bool scrubber_add(Scrubber *scrubber, Slice name, Slice value) {
    bool learnt = secret_search_add(&scrubber->search, name, value);
    // A header carries its value without the white space around it.
    Slice trimmed = slice_trim(value);
    if (trimmed.len && trimmed.len < value.len)
        secret_search_add(&scrubber->search, name, trimmed);
    if (learnt)
        add_parts(scrubber, name, trimmed);
    scrubber->version += learnt;
    return learnt;
}

uint64_t scrubber_version(const Scrubber *scrubber) {
    return scrubber->version + (scrubber->parent ? scrubber_version(scrubber->parent) : 0);
}

static void add_known(Scrubber *scrubber, Slice text, bool cut, Masks *masks) {
    for (; scrubber; scrubber = scrubber->parent)
        secret_search_run(&scrubber->search, text, cut, masks);
}

static Masks *find_masks(Scrubber *scrubber, Slice text, PlaceContext context, bool cut) {
    scrubber->masks.count = 0;
    if (scrubber->is_off)
        return &scrubber->masks;
    secret_place_find(text, context, &scrubber->unescaped, &scrubber->masks);
    add_known(scrubber, text, cut, &scrubber->masks);
    return &scrubber->masks;
}

bool scrubber_finds(Scrubber *scrubber, Slice content_type, Slice bytes) {
    return find_masks(scrubber, bytes, secret_place_context(content_type), false)->count > 0;
}

static void write_whole(Scrubber *scrubber, Buffer *out, Slice text, PlaceContext context) {
    if (scrubber)
        masks_write(find_masks(scrubber, text, context, false), out, text, text.len);
    else
        buffer_append(out, text);
}

void scrubber_write_text(Scrubber *scrubber, Buffer *out, Slice text) {
    write_whole(scrubber, out, text, PLACES_IN_TEXT);
}

Masks *scrubber_find_known(Scrubber *scrubber, Slice text) {
    scrubber->masks.count = 0;
    add_known(scrubber, text, false, &scrubber->masks);
    return &scrubber->masks;
}

void scrubber_write_known(Scrubber *scrubber, Buffer *out, Slice text) {
    masks_write(scrubber_find_known(scrubber, text), out, text, text.len);
}

void scrubber_write_url(Scrubber *scrubber, Buffer *out, Slice url) {
    write_whole(scrubber, out, url, PLACES_IN_FORM);
}

void scrubber_write_header(Scrubber *scrubber, Buffer *out, Field header) {
    if (!scrubber || scrubber->is_off) {
        buffer_append(out, header.value);
        return;
    }
    Masks *masks = find_masks(scrubber, header.value, PLACES_IN_TEXT, false);
    secret_place_find_in_header(header.value, header.name, header.value, masks);
    masks_write(masks, out, header.value, header.value.len);
}

// The escapes with which vero quotes a string are one layer more than a search takes off.
static void find_under_quoting(Scrubber *scrubber, Slice json, bool cut) {
    Masks *masks = &scrubber->masks;
    if (!escape_undo(ESCAPE_JSON, json, &scrubber->unescaped))
        return;
    size_t first = masks->count;
    add_known(scrubber, buffer_slice(&scrubber->unescaped.text), cut, masks);
    for (size_t i = first; i < masks->count; i++)
        masks->items[i] = escape_trace(&scrubber->unescaped, masks->items[i]);
}

void scrubber_write_value(Scrubber *scrubber, Buffer *out, Slice key, Slice json) {
    if (!scrubber || scrubber->is_off) {
        buffer_append(out, json);
        return;
    }
    bool cut = slice_ends_with(json, SLICE("…"));
    Slice kept = slice_take(json, json.len - (cut ? SLICE("…").len : 0));
    Masks *masks = find_masks(scrubber, kept, PLACES_IN_TEXT, cut);
    find_under_quoting(scrubber, kept, cut);
    secret_place_find_under_key(key, kept, masks);
    masks_write(masks, out, json, json.len);
}

const Masks *scrubber_find_in_body(Scrubber *scrubber, TypedBody body, size_t limit) {
    size_t reach = 0;
    for (const Scrubber *it = scrubber; it; it = it->parent) {
        size_t own = secret_search_reach(&it->search, body.bytes, limit);
        reach = own > reach ? own : reach;
    }
    Slice seen = slice_take(body.bytes, reach + PLACE_LOOKAHEAD);
    Masks *masks = find_masks(scrubber, seen, secret_place_context(body.content_type),
                              body.cut && seen.len == body.bytes.len);
    if (!scrubber->is_off)
        secret_place_find_under_key(body.key, seen, masks);
    return masks;
}

const Masks *scrubber_find_verbatim(Scrubber *scrubber, Slice text, const char *characters) {
    scrubber->masks.count = 0;
    for (Scrubber *it = scrubber; it; it = it->parent) {
        const char *held = characters;
        while (*held && !it->search.in_word[(unsigned char)*held])
            held++;
        if (*held)
            secret_set_find(&it->search.set, text, 1, false, &scrubber->masks);
    }
    if (scrubber->parent)
        masks_sort(&scrubber->masks);
    return &scrubber->masks;
}

// Writes the body up to about `limit`, and returns how far it came.
static size_t write_body_start(Scrubber *scrubber, Buffer *out, TypedBody body, size_t limit) {
    scrubber_find_in_body(scrubber, body, limit);
    return masks_write(&scrubber->masks, out, body.bytes, limit);
}

bool scrubber_write_body(Scrubber *scrubber, Buffer *out, TypedBody body, size_t enough) {
    if (!scrubber || scrubber->is_off) {
        buffer_append(out, slice_take(body.bytes, enough));
        return body.bytes.len <= enough;
    }
    size_t start = out->len;
    // Hiding a long secret shortens the text, and more of the body is then needed.
    for (size_t wanted = enough;; wanted *= 2) {
        size_t limit = slice_take(body.bytes, wanted).len;
        bool whole = write_body_start(scrubber, out, body, limit) == body.bytes.len;
        if (whole || out->len - start >= enough)
            return whole;
        out->len = start;
    }
}
