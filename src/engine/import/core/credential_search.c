#include "import/core/credential_search.h"

enum { LONGEST_GAP = 8, LONGEST_TAG = 256, SHORTEST_TOKEN = 20 };

#define WORD(text)                                                                                 \
    { text, sizeof(text) - 1 }

// Of a JWT, and of the keys of Google, Stripe, OpenAI, GitHub, GitLab and Slack.
static const Slice token_starts[] = {WORD("eyJhbGci"), WORD("eyJ0eXAi"), WORD("eyJraWQi"),
                                     WORD("AIza"),     WORD("sk_live_"), WORD("sk_test_"),
                                     WORD("sk-proj-"), WORD("ghp_"),     WORD("github_pat_"),
                                     WORD("glpat-"),   WORD("xoxb-"),    WORD("xoxp-")};

static bool is_name_byte(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '-';
}

static bool is_at(Slice text, size_t at, const char *bytes) {
    return at < text.len && ascii_is_one_of(text.data[at], bytes);
}

static size_t skip_any(Slice text, size_t at, const char *bytes) {
    while (is_at(text, at, bytes))
        at++;
    return at;
}

static Mask up_to(Slice text, size_t start, const char *ends) {
    size_t end = start;
    while (end < text.len && !is_at(text, end, ends))
        end++;
    return (Mask){start, end, ""};
}

static Mask quoted(Slice text, size_t quote) {
    size_t end = quote + 1;
    while (end < text.len && text.data[end] != text.data[quote])
        end += text.data[end] == '\\' && end + 1 < text.len ? 2 : 1;
    return (Mask){quote + 1, end, ""};
}

static bool has_at(Slice text, size_t at, Slice bytes) {
    return slice_starts_with(slice_skip(text, at), bytes);
}

// Of an XML element whose name ends here.
static Mask element_text(Slice text, size_t name_end) {
    size_t end = up_to(slice_take(text, name_end + LONGEST_TAG), name_end, "<>").end;
    bool has_text = is_at(text, end, ">") && !is_at(text, end - 1, "/") &&
                    !is_at(text, end + 1, " \t\r\n") &&
                    (end == name_end || is_at(text, end - 1, "\"'"));
    return has_text ? up_to(text, end + 1, "<") : (Mask){0};
}

// Of JSON or GraphQL that is itself in a JSON string.
static Mask nested_string(Slice text, size_t name_end) {
    const Slice quote = SLICE("\\\"");
    size_t separator = name_end + (has_at(text, name_end, quote) ? quote.len : 0);
    size_t value = skip_any(text, separator + 1, " ");
    if (!is_at(text, separator, ":") || !has_at(text, value, quote))
        return (Mask){0};
    Mask mask = up_to(text, value + quote.len, "\"");
    mask.end -= mask.end > mask.start && text.data[mask.end - 1] == '\\';
    return mask;
}

// Of a form's field such as user[password], whose brackets may be percent-encoded.
static Mask bracketed_field(Slice text, size_t name_end) {
    const Slice plain = SLICE("]="), encoded = SLICE("%5D=");
    size_t len = has_at(text, name_end, plain)     ? plain.len
                 : has_at(text, name_end, encoded) ? encoded.len
                                                   : 0;
    return len ? up_to(text, name_end + len, "&\"'<> \t\r\n") : (Mask){0};
}

// Empty where no value follows the name.
static Mask value_after(Slice text, size_t start, size_t end, bool is_code) {
    Mask found = is_at(text, start - 1, "<:") && is_at(text, end, "> ") ? element_text(text, end)
                 : is_at(text, end, "]%")                               ? bracketed_field(text, end)
                                                                        : nested_string(text, end);
    if (found.end > found.start)
        return found;
    bool is_quoted = is_at(text, end, "\"'");
    size_t separator = skip_any(text, end + is_quoted, " ]");
    size_t value = skip_any(text, separator, is_code && is_quoted ? ":=," : ":=");
    if (value > separator && is_at(text, skip_any(text, value, " "), "\"'`") &&
        (is_quoted || !is_at(text, start - 1, "?&\"'")))
        return quoted(text, skip_any(text, value, " "));
    if (is_at(text, end, "\"") && is_at(text, separator, ":")) {
        Mask number = up_to(text, skip_any(text, value, " "), ",}] \t\r\n");
        if (secret_name_fits_number(slice_skip(slice_take(text, number.end), number.start)))
            return number;
    }
    if (is_at(text, end, "=") &&
        (start == 0 || is_at(text, start - 1, is_code ? "?&#\"' " : "?&#")))
        return up_to(text, end + 1, is_code ? "&\"'<> \t\r\n" : "&\"<> \t\r\n");
    // In prose and in code, a plain word before a colon is no header.
    Slice name = slice_skip(slice_take(text, end), start);
    bool is_header = is_at(text, end, ":") && (slice_contains(name, SLICE("-")) ||
                                               credential_layout(name) != CREDENTIAL_WHOLE);
    return is_code && is_header ? up_to(text, skip_any(text, value, " "), "\"'\r\n") : (Mask){0};
}

// A word of prose, as in "Bearer authentication", has only letters.
static Mask token_after(Slice text, size_t space) {
    Mask token = up_to(text, space + 1, "\"'`\\&<>,; \t\r\n");
    size_t letters = token.start;
    while (letters < token.end &&
           (ascii_is_letter(text.data[letters]) || is_at(text, letters, ".")))
        letters++;
    return letters < token.end && token.end - token.start >= SECRET_MIN_INFERRED_SIZE ? token
                                                                                      : (Mask){0};
}

static bool starts_token(Slice word) {
    for (size_t i = 0; word.len >= SHORTEST_TOKEN && i < COUNT_OF(token_starts); i++) {
        if (slice_starts_with(word, token_starts[i]))
            return true;
    }
    return false;
}

// A JWT has three parts, with dots between them.
static Mask token_from(Slice text, size_t start) {
    size_t end = start;
    for (int dots = text.data[start] == 'e' ? 2 : 0; end < text.len; end++) {
        if (!is_name_byte(text.data[end]) && (text.data[end] != '.' || dots-- == 0))
            break;
    }
    return (Mask){start, end, "token"};
}

void credential_search_find(Slice text, bool is_code, Masks *masks) {
    for (size_t end = 0; end < text.len; end++) {
        size_t start = end;
        while (end < text.len && is_name_byte(text.data[end]))
            end++;
        Slice name = {text.data + start, end - start};
        if (name.len < strlen("pwd"))
            continue;
        Mask mask = {0};
        if (starts_token(name))
            mask = token_from(text, start);
        else if (is_at(text, end, " ") && slice_is(name, "Bearer"))
            mask = token_after(text, end);
        else if (is_at(text, end, ">\"' ]:=%\\") && secret_name_is(name))
            mask = value_after(text, start, end, is_code);
        masks_add(masks, mask);
        end = mask.end > end ? mask.end : end;
    }
}

Slice credential_search_name_before(Slice text, size_t offset) {
    size_t end = offset;
    while (end > 0 && offset - end < LONGEST_GAP && !is_name_byte(text.data[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && is_name_byte(text.data[start - 1]))
        start--;
    Slice name = {text.data + start, end - start};
    return secret_name_is(name) ? name : SLICE("");
}
