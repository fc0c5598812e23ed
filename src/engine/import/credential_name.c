#include "import/credential_name.h"

#include "secrets/credential.h"
#include "secrets/scrubber.h"

enum {
    LONGEST_ENDING = 20,
    LONGEST_GAP = 8,
    LONGEST_TAG = 256,
    SHORTEST_TOKEN = 20,
    SHORTEST_PIN = 4
};

#define WORD(text)                                                                                 \
    { text, sizeof(text) - 1 }

static const Slice endings[] = {WORD("token"),
                                WORD("jwt"),
                                WORD("secret"),
                                WORD("authorization"),
                                WORD("sessionid"),
                                WORD("clientassertion"),
                                WORD("password"),
                                WORD("passwd"),
                                WORD("pwd"),
                                WORD("passphrase"),
                                WORD("passcode"),
                                WORD("userpass"),
                                WORD("adminpass"),
                                WORD("dbpass"),
                                WORD("passwordconfirmation"),
                                WORD("passwordconfirm"),
                                WORD("apikey"),
                                WORD("apikeys"),
                                WORD("secretkey"),
                                WORD("accesskey"),
                                WORD("authkey"),
                                WORD("privatekey"),
                                WORD("subscriptionkey"),
                                WORD("applicationkey"),
                                WORD("appkey"),
                                WORD("masterkey"),
                                WORD("adminkey"),
                                WORD("functionskey"),
                                WORD("signingkey"),
                                WORD("encryptionkey"),
                                WORD("licensekey")};
static const Slice cursors[] = {WORD("pagetoken"), WORD("nexttoken"), WORD("continuationtoken")};
// Too many other words end in these.
static const Slice whole_names[] = {WORD("pass"), WORD("auth"), WORD("xauth"), WORD("sig")};
// Tickets and rounds, where any other last word "pass" is short for a password.
static const Slice other_passes[] = {WORD("boardingpass"), WORD("seasonpass"), WORD("daypass"),
                                     WORD("firstpass"),    WORD("secondpass"), WORD("singlepass"),
                                     WORD("multipass")};
// Of a JWT, and of the keys of Google, Stripe, OpenAI, GitHub, GitLab and Slack.
static const Slice token_starts[] = {WORD("eyJhbGci"), WORD("eyJ0eXAi"), WORD("eyJraWQi"),
                                     WORD("AIza"),     WORD("sk_live_"), WORD("sk_test_"),
                                     WORD("sk-proj-"), WORD("ghp_"),     WORD("github_pat_"),
                                     WORD("glpat-"),   WORD("xoxb-"),    WORD("xoxp-")};

static inline bool fits_any(Slice name, bool (*fits)(Slice, Slice), const Slice *words,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fits(name, words[i]))
            return true;
    }
    return false;
}

// Most names are told apart by their last letter, without a call.
static inline bool ends_in(Slice name, Slice word) {
    return name.len >= word.len && name.data[name.len - 1] == word.data[word.len - 1] &&
           slice_ends_with(name, word);
}

// Of a name whose last letters are "pass": db_pass and dbPass, but not compass or COMPASS.
static bool is_pass_a_word(Slice name) {
    while (!ascii_is_letter(name.data[name.len - 1]))
        name.len--;
    size_t start = name.len - strlen("pass");
    return !start || !ascii_is_letter(name.data[start - 1]) ||
           (name.data[start] == 'P' &&
            (name.data[start - 1] >= 'a' || name.data[start + 1] == 'a'));
}

bool credential_name_is(Slice name) {
    char letters[LONGEST_ENDING] = {0};
    size_t start = sizeof letters;
    for (size_t i = name.len; i > 0 && start > 0; i--) {
        if (ascii_is_letter(name.data[i - 1]))
            letters[--start] = (char)(name.data[i - 1] | ' ');
    }
    Slice folded = {letters + start, sizeof letters - start};
    if (fits_any(folded, ends_in, endings, COUNT_OF(endings)))
        return !fits_any(folded, ends_in, cursors, COUNT_OF(cursors));
    if (ends_in(folded, SLICE("pass")) && is_pass_a_word(name))
        return !fits_any(folded, ends_in, other_passes, COUNT_OF(other_passes));
    return fits_any(folded, slice_equal, whole_names, COUNT_OF(whole_names)) ||
           credential_is_header(name);
}

bool credential_name_fits_number(Slice number) {
    size_t digits = 0;
    while (ascii_is_digit(slice_at(number, digits)))
        digits++;
    return digits == number.len && digits >= SHORTEST_PIN;
}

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
        if (credential_name_fits_number(slice_skip(slice_take(text, number.end), number.start)))
            return number;
    }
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
           (ascii_is_letter(text.data[letters]) || is_at(text, letters, ".")))
        letters++;
    return letters < token.end && token.end - token.start >= SECRET_MIN_INFERRED_SIZE ? token
                                                                                      : (Mask){0};
}

static bool starts_token(Slice word) {
    return word.len >= SHORTEST_TOKEN &&
           fits_any(word, slice_starts_with, token_starts, COUNT_OF(token_starts));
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

void credential_name_find(Slice text, bool is_code, Masks *masks) {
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
        else if (is_at(text, end, ">\"' ]:=%\\") && credential_name_is(name))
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
