#include "secrets/secret_place.h"

#include "base/encoding.h"

enum { MAX_NAME_SIZE = 80, MAX_DEPTH = 64 };

typedef struct {
    Slice text;
    PlaceContext context;
    Masks *masks;
    size_t walked; // the end of the last list or object that stood under a secret's name
} Scan;

PlaceContext secret_place_context(Slice content_type) {
    const Slice form = SLICE("application/x-www-form-urlencoded");
    return slice_starts_with_caseless(content_type, form) ? PLACES_IN_FORM : PLACES_IN_TEXT;
}

static size_t skip_spaces(Slice text, size_t at) {
    while (ascii_is_space(slice_at(text, at)))
        at++;
    return at;
}

static size_t count_backslashes_before(Slice text, size_t at) {
    size_t count = 0;
    while (slice_at(text, at - count - 1) == '\\')
        count++;
    return count;
}

// With its qualifiers, as in user[password], and with spaces where it is in quotes.
static Slice name_before(Slice text, size_t end, const char *marks) {
    size_t start = end;
    while (start > 0 && end - start < MAX_NAME_SIZE &&
           (ascii_is_alnum(text.data[start - 1]) || ascii_is_one_of(text.data[start - 1], marks)))
        start--;
    return (Slice){text.data + start, end - start};
}

static size_t offset_of(Slice text, Slice part) {
    return (size_t)(part.data - text.data);
}

static void mask_part(Slice text, Slice part, Masks *masks) {
    if (part.len)
        masks_add(masks, (Mask){offset_of(text, part), offset_of(text, part) + part.len, ""});
}

// The inside of the string that starts at `start`, up to the end of the text if it is never closed.
// In JSON that is nested in a string, each of its own quotes has `escapes` backslashes.
static Slice string_from(Slice text, size_t start, size_t escapes) {
    for (size_t at = start; at < text.len; at++) {
        if (text.data[at] != '"')
            continue;
        size_t count = count_backslashes_before(text, at);
        if ((count + 1) % (2 * (escapes + 1)) != 0)
            return (Slice){text.data + start, at - start - (count < escapes ? count : escapes)};
    }
    return slice_skip(text, start);
}

void secret_place_find_in_header(Slice text, Slice name, Slice value, Masks *masks) {
    CredentialLayout layout = credential_layout(name);
    while (layout != CREDENTIAL_NONE && value.len)
        mask_part(text, credential_next(layout, &value), masks);
}

static bool opens_string(Slice text, size_t at, size_t escapes) {
    return slice_at(text, at + escapes) == '"' &&
           count_backslashes_before(text, at + escapes) == escapes;
}

static bool hides(Slice key) {
    return slice_equal(key, SECRET_NAME_ALL) || credential_layout(key) != CREDENTIAL_NONE;
}

// Masks the string or number at `at` as far as its key says, and returns where it ends. Past
// anything else it moves by one byte.
static size_t mask_scalar(const Scan *scan, Slice key, size_t at, size_t escapes, bool in_list) {
    Slice text = scan->text;
    if (opens_string(text, at, escapes)) {
        Slice string = string_from(text, at + escapes + 1, escapes);
        if (slice_equal(key, SECRET_NAME_ALL))
            mask_part(text, string, scan->masks);
        else if (!in_list || secret_name_fits_element(string))
            secret_place_find_in_header(text, key, string, scan->masks);
        return at + string.len + 2 * (escapes + 1);
    }
    size_t end = at;
    while (ascii_is_one_of(slice_at(text, end), MASK_NUMBER_BYTES))
        end++;
    Slice number = slice_skip(slice_take(text, end), at);
    if (secret_name_fits_number(number) && hides(key))
        mask_part(text, number, scan->masks);
    return end > at ? end : at + 1;
}

// Masks the value at `at`, which stands under `key`, and returns where it ends.
static size_t mask_value(const Scan *scan, Slice key, size_t at, size_t escapes) {
    Slice text = scan->text;
    struct {
        Slice key;
        bool is_list;
    } open[MAX_DEPTH + 1];
    size_t depth = 0;
    do {
        char c = slice_at(text, at);
        size_t top = depth < MAX_DEPTH ? depth : MAX_DEPTH;
        if (c == '{' || c == '[') {
            if (++depth <= MAX_DEPTH) {
                open[depth].key = key;
                open[depth].is_list = c == '[';
            }
            at++;
            continue;
        }
        if (depth && (c == '}' || c == ']')) {
            key = open[top].key;
            depth--;
            at++;
            continue;
        }
        if (depth && opens_string(text, at, escapes)) {
            Slice name = string_from(text, at + escapes + 1, escapes);
            size_t after = skip_spaces(text, at + name.len + 2 * (escapes + 1));
            if (slice_at(text, after) == ':') {
                key = secret_name_below(open[top].key, name);
                at = after + 1;
                continue;
            }
        }
        at = mask_scalar(scan, key, at, escapes, depth && open[top].is_list);
    } while (depth && at < text.len);
    return at;
}

void secret_place_find_under_key(Slice key, Slice json, Masks *masks) {
    if (!hides(key))
        return;
    const Scan scan = {.text = json, .masks = masks};
    size_t start = skip_spaces(json, 0);
    bool is_all = slice_equal(key, SECRET_NAME_ALL);
    size_t end = !is_all || ascii_is_one_of(slice_at(json, start), "{[\"")
                     ? mask_value(&scan, key, start, 0)
                     : start;
    // What is not JSON has no shape to keep.
    if (is_all)
        mask_part(json, slice_trim(slice_skip(json, end)), masks);
}

// Each rule is tried at a colon, an equals sign, a > or a <, and returns the last offset that
// it has used.

static size_t scan_member(Scan *scan, size_t colon) {
    Slice text = scan->text;
    size_t quote = colon - 1;
    for (; slice_at(text, quote) != '"'; quote--) {
        if (!ascii_is_space(slice_at(text, quote)))
            return colon;
    }
    size_t escapes = count_backslashes_before(text, quote);
    Slice before = slice_take(text, quote - escapes);
    if (!secret_name_may_end(before))
        return colon;
    Slice key = name_before(text, before.len, "_-.[]:$@ ");
    if (slice_at(text, offset_of(text, key) - 1) != '"' || !hides(key))
        return colon;
    size_t start = skip_spaces(text, colon + 1);
    if (!ascii_is_one_of(slice_at(text, start), "{["))
        return mask_value(scan, key, start, escapes) - 1;
    // The scan goes on inside, where a member that is no secret may hold a URL.
    if (start >= scan->walked)
        scan->walked = mask_value(scan, key, start, escapes);
    return colon;
}

// As in <wsse:Password Type="…">TEXT</wsse:Password>. It goes by the end tag, since prose has
// <token> too.
static size_t scan_element(const Scan *scan, size_t close) {
    Slice text = scan->text;
    Slice name = name_before(text, close, "_-.:");
    size_t slash = offset_of(text, name) - 1;
    if (slice_at(text, slash) != '/' || slice_at(text, slash - 1) != '<' ||
        !secret_name_is(slice_after_last(name, ':')))
        return close;
    size_t start = slash - 1;
    while (start > 0 && text.data[start - 1] != '>')
        start--;
    mask_part(text, slice_trim(slice_skip(slice_take(text, slash - 1), start)), scan->masks);
    return close;
}

// Reads the attribute at `*at` of an HTML tag, and moves past it. False at the end of the tag.
static bool next_attribute(Slice text, size_t *at, Field *attribute) {
    size_t end = skip_spaces(text, *at), start = end;
    if (end >= text.len || ascii_is_one_of(text.data[end], "<>"))
        return false;
    while (end < text.len && !ascii_is_one_of(text.data[end], "<>= \t\r\n"))
        end++;
    *attribute = (Field){.name = slice_skip(slice_take(text, end), start)};
    *at = end = skip_spaces(text, end);
    if (slice_at(text, end) != '=')
        return true;
    start = skip_spaces(text, end + 1);
    const char first = slice_at(text, start);
    // A tag whose quotes are escaped is read once the escapes are undone.
    if (ascii_is_one_of(first, "\\&"))
        return false;
    const bool is_quoted = ascii_is_one_of(first, "\"'");
    end = start += is_quoted;
    while (end < text.len &&
           (is_quoted ? text.data[end] != first : !ascii_is_one_of(text.data[end], "<> \t\r\n")))
        end++;
    attribute->value = slice_skip(slice_take(text, end), start);
    *at = end + is_quoted;
    return true;
}

// As in <input name="csrf_token" value="TEXT"> and <meta content="TEXT" name="csrf-token">.
static size_t scan_tag(const Scan *scan, size_t open) {
    const Slice rest = slice_skip(scan->text, open + 1);
    const bool is_input = slice_starts_with_caseless(rest, SLICE("input"));
    size_t at = open + (is_input ? SLICE("<input") : SLICE("<meta")).len;
    if (!(is_input || slice_starts_with_caseless(rest, SLICE("meta"))) ||
        !ascii_is_space(slice_at(scan->text, at)))
        return open;
    Slice value = {0}, type = SLICE("");
    bool is_named = false;
    for (Field attribute; next_attribute(scan->text, &at, &attribute);) {
        if (!attribute.value.len)
            continue;
        if (slice_is_caseless(attribute.name, is_input ? "value" : "content"))
            value = attribute.value;
        else if (slice_is_caseless(attribute.name, "type"))
            type = attribute.value;
        else if (slice_is_among_caseless(attribute.name, "name id"))
            is_named |= secret_name_is(attribute.value);
    }
    // The value of a button or a box is a label, as "Reset password".
    const bool is_label = type.len && slice_is_among_caseless(type, "submit button checkbox radio");
    if (is_named ? !is_label : slice_is_caseless(type, "password"))
        mask_part(scan->text, value, scan->masks);
    return at - 1;
}

static void mask_url_password(const Scan *scan, size_t authority) {
    Slice text = scan->text;
    static const bool ends[256] = {['/'] = true, ['?'] = true,  ['#'] = true, ['"'] = true,
                                   [' '] = true, ['\r'] = true, ['\n'] = true};
    Mask password = {.name = ""};
    for (size_t at = authority; at < text.len && !ends[(unsigned char)text.data[at]]; at++) {
        if (text.data[at] == ':' && !password.start)
            password.start = at + 1;
        else if (text.data[at] == '@' && password.start)
            password.end = at;
    }
    masks_add(scan->masks, password);
}

static bool ends_field(const Scan *scan, size_t at) {
    char c = scan->text.data[at];
    if (scan->context == PLACES_IN_FORM)
        return c == '&';
    if (c != '\\')
        return ascii_is_one_of(c, "&\"<> \t\r\n");
    // In a JSON string, \/ and \u002b belong to the field; \u0026 is its &.
    Slice escape = slice_skip(scan->text, at + 1);
    return !ascii_is_one_of(slice_at(escape, 0), "/u") || slice_starts_with(escape, SLICE("u0026"));
}

static size_t scan_multipart_field(const Scan *scan, size_t equals) {
    Slice rest = slice_skip(scan->text, equals + 1);
    if (slice_at(rest, 0) == '"')
        rest = slice_skip(rest, 1);
    size_t len = 0;
    while (len <= MAX_NAME_SIZE && len < rest.len && !ascii_is_one_of(rest.data[len], "\";\r"))
        len++;
    if (!secret_name_is(slice_take(rest, len)))
        return equals;
    size_t headers = slice_find(rest, SLICE("\r\n\r\n"));
    if (headers == SLICE_NOT_FOUND)
        return scan->text.len;
    Slice value = slice_skip(rest, headers + 4);
    value = slice_take(value, slice_find(value, SLICE("\r\n--")));
    if (!slice_contains(slice_take(rest, headers), SLICE("filename=")))
        mask_part(scan->text, value, scan->masks);
    return offset_of(scan->text, value) + value.len;
}

static size_t scan_field(const Scan *scan, size_t equals) {
    Slice text = scan->text;
    if (slice_ends_with(slice_take(text, equals), SLICE("form-data; name")))
        return scan_multipart_field(scan, equals);
    Slice name = name_before(text, equals, "_-.[]");
    size_t start = offset_of(text, name);
    if (!secret_name_is(name) || (start > 0 && !ascii_is_one_of(text.data[start - 1], "?&#\"")))
        return equals;
    size_t end = equals + 1;
    while (end < text.len && !ends_field(scan, end))
        end++;
    masks_add(scan->masks, (Mask){equals + 1, end, ""});
    return end - 1;
}

static size_t scan_colon(Scan *scan, size_t colon) {
    if (slice_at(scan->text, colon + 1) != '/')
        return scan_member(scan, colon);
    if (slice_at(scan->text, colon + 2) == '/')
        mask_url_password(scan, colon + 3);
    return colon;
}

static size_t find_byte(Slice text, size_t from, char byte) {
    const char *found = from < text.len ? memchr(text.data + from, byte, text.len - from) : NULL;
    return found ? (size_t)(found - text.data) : text.len;
}

static void scan_text(Slice text, PlaceContext context, Masks *masks) {
    Scan scan = {text, context, masks, 0};
    if (slice_starts_with(text, SLICE("//")))
        mask_url_password(&scan, 2);
    for (size_t at = 0; (at = find_byte(text, at, ':')) < text.len; at++)
        at = scan_colon(&scan, at);
    for (size_t at = 0; (at = find_byte(text, at, '=')) < text.len; at++)
        at = scan_field(&scan, at);
    for (size_t at = 0; (at = find_byte(text, at, '>')) < text.len; at++)
        at = scan_element(&scan, at);
    for (size_t at = 0; (at = find_byte(text, at, '<')) < text.len; at++)
        at = scan_tag(&scan, at);
}

// Decoding blurs where a value ends, so it adds only places that the text itself did not show.
static void scan_under_escapes(const Scan *scan, EscapeKind kind, Unescaped *unescaped,
                               size_t plain_count) {
    if (!escape_undo(kind, scan->text, unescaped))
        return;
    Masks *masks = scan->masks;
    size_t kept = masks->count;
    scan_text(buffer_slice(&unescaped->text), scan->context, masks);
    if (masks->count > kept)
        masks_sort(&(Masks){.items = masks->items + kept, .count = masks->count - kept});
    for (size_t i = kept, plain = 0; i < masks->count; i++) {
        Mask mask = escape_trace(unescaped, masks->items[i]);
        while (plain < plain_count && masks->items[plain].end <= mask.start)
            plain++;
        if (plain == plain_count || masks->items[plain].start > mask.start)
            masks->items[kept++] = mask;
    }
    masks->count = kept;
}

void secret_place_find(Slice text, PlaceContext context, Unescaped *scratch, Masks *masks) {
    const Scan scan = {text, context, masks, 0};
    scan_text(text, context, masks);
    masks_sort(masks);
    size_t plain_count = masks->count;
    scan_under_escapes(&scan, ESCAPE_JSON, scratch, plain_count);
    scan_under_escapes(&scan, ESCAPE_PERCENT, scratch, plain_count);
    scan_under_escapes(&scan, ESCAPE_HTML, scratch, plain_count);
}

enum { MAX_LAYERS = 2 };

void secret_list_free(SecretList *list) {
    VECTOR_FREE(&list->texts);
    arena_free(&list->arena);
}

// Nothing tells which escapes a place was written with, so each reading of it is added.
static void add_readings(SecretList *list, Slice text, size_t layers) {
    if (text.len < SECRET_MIN_INFERRED_SIZE)
        return;
    VECTOR_PUSH(&list->texts, text);
    Unescaped plain = {0};
    for (EscapeKind kind = 0; layers && kind < ESCAPE_COUNT; kind++) {
        bool is_needless = kind == ESCAPE_FORM && !slice_contains(text, SLICE("+"));
        if (!is_needless && escape_undo(kind, text, &plain))
            add_readings(list, arena_copy(&list->arena, buffer_slice(&plain.text)), layers - 1);
    }
    escape_free(&plain);
}

static Slice basic_password(Slice header_value, Slice token, Arena *arena) {
    if (!slice_starts_with_caseless(slice_trim(header_value), SLICE("basic ")))
        return (Slice){0};
    Buffer pair = {0};
    if (!encoding_read_base64(&pair, token))
        buffer_clear(&pair);
    Slice password = buffer_finish(&pair, arena);
    slice_split(&password, ':');
    return password;
}

static Slice without_quotes(Slice value) {
    bool quoted = value.len >= 2 && value.data[0] == '"' && value.data[value.len - 1] == '"';
    return quoted ? (Slice){value.data + 1, value.len - 2} : value;
}

// Where all strings are hidden, most are ordinary words, names and addresses.
static bool may_be_token(Slice text) {
    bool has_letter = false, has_digit = false;
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_one_of(text.data[i], " :"))
            return false;
        has_letter |= ascii_is_letter(text.data[i]);
        has_digit |= ascii_is_digit(text.data[i]);
    }
    return has_letter && has_digit;
}

void secret_list_add_if_token(SecretList *list, Slice text) {
    if (may_be_token(text))
        add_readings(list, text, MAX_LAYERS);
}

static void add_places(SecretList *list, TypedBody body, PlaceContext context) {
    Masks masks = {0};
    Unescaped scratch = {0};
    secret_place_find(body.bytes, context, &scratch, &masks);
    secret_place_find_under_key(body.key, body.bytes, &masks);
    bool is_all = slice_equal(body.key, SECRET_NAME_ALL);
    for (size_t i = 0; i < masks.count; i++) {
        Mask mask = masks.items[i];
        Slice text = slice_skip(slice_take(body.bytes, mask.end), mask.start);
        if (is_all)
            secret_list_add_if_token(list, text);
        else
            add_readings(list, text, MAX_LAYERS);
    }
    escape_free(&scratch);
    VECTOR_FREE(&masks);
}

static bool has_byte(Slice text, char byte) {
    return text.len >= SECRET_MIN_INFERRED_SIZE && memchr(text.data, byte, text.len);
}

// A field, a URL's password or JSON.
static bool may_have_place(Slice value) {
    return has_byte(value, '=') || has_byte(value, '@') || slice_at(value, 0) == '{';
}

void secret_list_add_header(SecretList *list, Field header) {
    CredentialLayout layout = credential_layout(header.name);
    if (layout == CREDENTIAL_NONE && may_have_place(header.value))
        add_places(list, (TypedBody){.bytes = header.value}, PLACES_IN_TEXT);
    for (Slice rest = header.value; layout != CREDENTIAL_NONE && rest.len;) {
        Slice credential = without_quotes(credential_next(layout, &rest));
        bool is_cookie = layout == CREDENTIAL_COOKIES || layout == CREDENTIAL_SET_COOKIE;
        add_readings(list, credential, is_cookie);
        add_readings(list, basic_password(header.value, credential, &list->arena), 0);
    }
}

void secret_list_add_url(SecretList *list, Slice url) {
    if (has_byte(url, '?'))
        add_places(list, (TypedBody){.bytes = url}, PLACES_IN_FORM);
}

void secret_list_add_body(SecretList *list, TypedBody body) {
    if (body.bytes.len >= SECRET_MIN_INFERRED_SIZE)
        add_places(list, body, secret_place_context(body.content_type));
}

void secret_list_add_all(SecretList *list, Value value, size_t min_size) {
    for (size_t i = 0; i < value_child_count(value); i++)
        secret_list_add_all(list, value_child(value, i), min_size);
    bool has_text = value_has_text(value) || value.kind == VALUE_BYTES;
    if (has_text && (value.len >= min_size || value.secrecy == VALUE_IS_SECRET))
        VECTOR_PUSH(&list->texts, arena_copy(&list->arena, value_text(value)));
}

void secret_list_add_marked(SecretList *list, Value value) {
    secret_list_add_all(list, value, SIZE_MAX);
}
