#include "import/credential_name.h"

#include "exchange/credential_layout.h"
#include "record/scrubber.h"

#include <ctype.h>

enum { LONGEST_ENDING = 20, LONGEST_GAP = 8 };

static bool ends_with_any(Slice name, const Slice *endings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (slice_ends_with(name, endings[i]))
            return true;
    }
    return false;
}

bool credential_name_is(Slice name) {
    const Slice endings[] = {
        SLICE("token"),      SLICE("password"),        SLICE("passwd"),
        SLICE("passphrase"), SLICE("secret"),          SLICE("apikey"),
        SLICE("secretkey"),  SLICE("accesskey"),       SLICE("authkey"),
        SLICE("privatekey"), SLICE("subscriptionkey"), SLICE("passwordconfirmation")};
    const Slice cursors[] = {SLICE("pagetoken"), SLICE("nexttoken"), SLICE("continuationtoken")};
    char letters[LONGEST_ENDING];
    size_t start = sizeof letters;
    for (size_t i = name.len; i > 0 && start > 0; i--) {
        if (!strchr("_- ", name.data[i - 1]))
            letters[--start] = (char)tolower((unsigned char)name.data[i - 1]);
    }
    Slice folded = {letters + start, sizeof letters - start};
    return ends_with_any(folded, endings, COUNT_OF(endings))
               ? !ends_with_any(folded, cursors, COUNT_OF(cursors))
               : credential_is_header(name);
}

static bool is_name_byte(char c) {
    return (unsigned char)((c | ' ') - 'a') < 26 || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

static bool is_at(Slice text, size_t at, const char *bytes) {
    return at < text.len && text.data[at] && strchr(bytes, text.data[at]);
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

// Empty where no value follows the name.
static Mask value_after(Slice text, size_t start, size_t end, bool is_code) {
    if (is_at(text, end, ">") && is_at(text, start - 1, "<:") && !is_at(text, end + 1, " \t\r\n"))
        return up_to(text, end + 1, "<");
    bool is_quoted = is_at(text, end, "\"'");
    size_t separator = skip_any(text, end + is_quoted, " ]");
    size_t value = skip_any(text, separator, is_code && is_quoted ? ":=," : ":=");
    if (value > separator && is_at(text, skip_any(text, value, " "), "\"'`") &&
        (is_quoted || !is_at(text, start - 1, "?&\"'")))
        return quoted(text, skip_any(text, value, " "));
    if (is_at(text, end, "=") &&
        (start == 0 || is_at(text, start - 1, is_code ? "?&#\"' " : "?&#")))
        return up_to(text, end + 1, is_code ? "&\"'<> \t\r\n" : "&\"<> \t\r\n");
    bool is_header =
        is_at(text, end, ":") && credential_is_header(slice_skip(slice_take(text, end), start));
    return is_code && is_header ? up_to(text, skip_any(text, value, " "), "\"'\r\n") : (Mask){0};
}

// A word of prose, as in "Bearer authentication", has only letters.
static Mask token_after(Slice text, size_t space) {
    Mask token = up_to(text, space + 1, "\"'`\\&<>,; \t\r\n");
    size_t letters = token.start;
    while (letters < token.end &&
           (isalpha((unsigned char)text.data[letters]) || is_at(text, letters, ".")))
        letters++;
    return letters < token.end && token.end - token.start >= SECRET_MIN_INFERRED_SIZE ? token
                                                                                      : (Mask){0};
}

void credential_name_find(Slice text, bool is_code, Masks *masks) {
    for (size_t end = 0; end < text.len; end++) {
        size_t start = end;
        while (end < text.len && is_name_byte(text.data[end]))
            end++;
        Slice name = {text.data + start, end - start};
        if (name.len < strlen("token") || end == text.len)
            continue;
        Mask mask = {0};
        if (text.data[end] == ' ' && slice_is(name, "Bearer"))
            mask = token_after(text, end);
        else if (credential_name_is(name))
            mask = value_after(text, start, end, is_code);
        masks_add(masks, mask);
        end = mask.end > end ? mask.end : end;
    }
}

Slice credential_name_before(Slice text, size_t offset) {
    size_t end = offset;
    while (end > 0 && offset - end < LONGEST_GAP && !is_name_byte(text.data[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && is_name_byte(text.data[start - 1]))
        start--;
    Slice name = {text.data + start, end - start};
    return credential_name_is(name) ? name : SLICE("");
}
