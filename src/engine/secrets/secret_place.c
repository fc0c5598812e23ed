#include "secrets/secret_place.h"

#include "secrets/credential.h"

enum { MAX_NAME_SIZE = 24 };

typedef struct {
    Slice text;
    PlaceContext context;
    Masks *masks;
} Scan;

static bool is_secret_name(Slice name) {
    const Slice names[] = {SLICE("password"),     SLICE("token"),   SLICE("accesstoken"),
                           SLICE("refreshtoken"), SLICE("idtoken"), SLICE("clientsecret")};
    if (name.len > MAX_NAME_SIZE)
        return false;
    char letters[MAX_NAME_SIZE];
    Slice bare = {letters, 0};
    for (size_t i = 0; i < name.len; i++) {
        if (name.data[i] != '_')
            letters[bare.len++] = name.data[i];
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (bare.len == names[i].len && slice_equal_caseless(bare, names[i]))
            return true;
    }
    return false;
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

static Slice name_before(Slice text, size_t end) {
    size_t start = end;
    while (start > 0 && (ascii_is_alnum(text.data[start - 1]) || text.data[start - 1] == '_' ||
                         text.data[start - 1] == '-'))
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

static void mask_string(Slice text, Slice key, Slice string, Masks *masks) {
    if (is_secret_name(key))
        mask_part(text, string, masks);
    else
        secret_place_find_in_header(text, key, string, masks);
}

void secret_place_find_under_key(Slice key, Slice json, Masks *masks) {
    size_t at = slice_at(json, 0) == '[';
    while (slice_at(json, at) == '"') {
        Slice string = string_from(json, at + 1, 0);
        mask_string(json, key, string, masks);
        at = skip_spaces(json, at + string.len + 3);
    }
}

// Each rule is tried at a colon or an equals sign, and returns the last offset that it has used.

static size_t scan_member(const Scan *scan, size_t colon) {
    Slice text = scan->text;
    size_t quote = colon - 1;
    while (ascii_is_space(slice_at(text, quote)))
        quote--;
    if (slice_at(text, quote) != '"')
        return colon;
    size_t escapes = count_backslashes_before(text, quote);
    size_t opening = skip_spaces(text, colon + 1) + escapes;
    if (slice_at(text, opening) != '"' || count_backslashes_before(text, opening) != escapes)
        return colon;
    Slice key = name_before(text, quote - escapes);
    bool is_header = scan->context == PLACES_IN_VALUE && credential_layout(key) != CREDENTIAL_NONE;
    if (slice_at(text, offset_of(text, key) - 1) != '"' || (!is_header && !is_secret_name(key)))
        return colon;
    Slice string = string_from(text, opening + 1, escapes);
    mask_string(text, key, string, scan->masks);
    return opening + string.len;
}

static void mask_url_password(const Scan *scan, size_t authority) {
    Slice text = scan->text;
    Mask password = {.name = ""};
    for (size_t at = authority; at < text.len && !ascii_is_one_of(text.data[at], "/?#\" \r\n");
         at++) {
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
    if (!is_secret_name(slice_take(rest, len)))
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
    Slice name = name_before(text, equals);
    size_t start = offset_of(text, name);
    if (!is_secret_name(name) || (start > 0 && !ascii_is_one_of(text.data[start - 1], "?&#\"")))
        return equals;
    size_t end = equals + 1;
    while (end < text.len && !ends_field(scan, end))
        end++;
    masks_add(scan->masks, (Mask){equals + 1, end, ""});
    return end - 1;
}

static void scan_text(const Scan *scan) {
    Slice text = scan->text;
    if (slice_starts_with(text, SLICE("//")))
        mask_url_password(scan, 2);
    for (size_t at = 0; at < text.len; at++) {
        if (text.data[at] == '=')
            at = scan_field(scan, at);
        else if (text.data[at] == ':' && slice_at(text, at + 1) != '/')
            at = scan_member(scan, at);
        else if (text.data[at] == ':' && slice_at(text, at + 2) == '/')
            mask_url_password(scan, at + 3);
    }
}

// Decoding blurs where a value ends, so it adds only places that the text itself did not show.
static void scan_under_escapes(const Scan *scan, EscapeKind kind, Unescaped *unescaped,
                               size_t plain_count) {
    if (!escape_undo(kind, scan->text, unescaped))
        return;
    Masks *masks = scan->masks;
    size_t kept = masks->count;
    scan_text(&(Scan){buffer_slice(&unescaped->text), scan->context, masks});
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
    Scan scan = {text, context, masks};
    scan_text(&scan);
    size_t plain_count = masks->count;
    scan_under_escapes(&scan, ESCAPE_JSON, scratch, plain_count);
    scan_under_escapes(&scan, ESCAPE_PERCENT, scratch, plain_count);
    scan_under_escapes(&scan, ESCAPE_HTML, scratch, plain_count);
}

// The inside of the first key from `*at` on. At the end of the text, an empty mask there.
static Mask next_key(Slice text, size_t *at) {
    for (char before = 0; *at < text.len; ++*at) {
        char c = text.data[*at];
        if (c == '"') {
            size_t start = *at + 1;
            *at = start + string_from(text, start, 0).len;
            if (ascii_is_one_of(before, "{,") && slice_at(text, skip_spaces(text, *at + 1)) == ':')
                return (Mask){start, (*at)++, ""};
        }
        if (!ascii_is_space(c))
            before = c;
    }
    return (Mask){text.len, text.len, ""};
}

void secret_place_spare_keys(Slice text, Masks *masks) {
    if (masks->count == 0 || !ascii_is_one_of(slice_at(text, skip_spaces(text, 0)), "{["))
        return;
    masks_sort(masks);
    size_t at = 0;
    size_t kept = 0;
    Mask key = next_key(text, &at);
    for (size_t i = 0; i < masks->count; i++) {
        Mask mask = masks->items[i];
        while (key.end <= mask.start)
            key = next_key(text, &at);
        if (mask.start < key.start || mask.end > key.end)
            masks->items[kept++] = mask;
    }
    masks->count = kept;
}
