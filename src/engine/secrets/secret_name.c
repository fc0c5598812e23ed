#include "secrets/secret_name.h"

enum { LONGEST_ENDING = 20, SHORTEST_NAME = 3, SHORTEST_PIN = 4, LETTERS = 32 };

// Each list has a space between its words. A new word must hold a core of secret_sieve.c.
static const char endings[] =
    "token jwt secret sessionid clientassertion amzsignature googsignature oauthsignature "
    "password passwd pwd passphrase passcode userpass adminpass dbpass passwordconfirmation "
    "passwordconfirm apikey apikeys secretkey accesskey authkey privatekey subscriptionkey "
    "applicationkey appkey masterkey adminkey functionskey signingkey encryptionkey licensekey "
    "csrf xsrf";
static const char cursors[] = "pagetoken nexttoken continuationtoken paginationtoken synctoken";
// Too many other words end in these.
static const char whole_names[] = "pass auth xauth sig signature";
// Tickets and rounds, where any other last word "pass" is short for a password.
static const char other_passes[] =
    "boardingpass seasonpass daypass firstpass secondpass singlepass multipass";
// The last words of members that say something about a secret.
static const char descriptions[] =
    "type kind name username user email owner role roles scope scopes method mode provider status "
    "state "
    "message error errors description url uri at in on expires expiry expiration created updated "
    "ttl length";

typedef enum {
    LIST_ENDINGS,
    LIST_CURSORS,
    LIST_OTHER_PASSES,
    LIST_AUTHORIZATION,
    LIST_PASS,
    // The words of these count only as a whole name.
    LIST_WHOLE_NAMES,
    LIST_COOKIE,
    LIST_SET_COOKIE,
    LIST_COUNT,
} List;

typedef struct Word {
    Slice text;
    List list;
    const struct Word *next; // of those with the same third and second letters from the end
} Word;

// For each two letters: the words that end in them and one more, and a bit for each such letter.
// The bits turn away nearly every other name before a word is read.
typedef struct {
    const Word *words;
    uint32_t last_letters;
} Ending;

static Ending by_ending[LETTERS][LETTERS];

static Ending *ending_of(const char *three) {
    return &by_ending[three[0] & (LETTERS - 1)][three[1] & (LETTERS - 1)];
}

static uint32_t bit_of(char letter) {
    return 1U << (letter & (LETTERS - 1));
}

__attribute__((constructor)) static void index_words(void) {
    static const char *const lists[LIST_COUNT] = {
        [LIST_ENDINGS] = endings,
        [LIST_CURSORS] = cursors,
        [LIST_OTHER_PASSES] = other_passes,
        [LIST_AUTHORIZATION] = "authorization",
        [LIST_PASS] = "pass",
        [LIST_WHOLE_NAMES] = whole_names,
        [LIST_COOKIE] = "cookie",
        [LIST_SET_COOKIE] = "setcookie",
    };
    // Each word takes at least its letters and a space.
    static Word words[LIST_COUNT +
                      (sizeof endings + sizeof cursors + sizeof other_passes + sizeof whole_names) /
                          (SHORTEST_NAME + 1)];
    Word *word = words;
    for (List list = 0; list < LIST_COUNT; list++) {
        for (Slice rest = slice_of(lists[list]); rest.len; word++) {
            Slice text = slice_split(&rest, ' ');
            Ending *ending = ending_of(text.data + text.len - SHORTEST_NAME);
            *word = (Word){text, list, ending->words};
            ending->words = word;
            ending->last_letters |= bit_of(text.data[text.len - 1]);
        }
    }
}

// A bit for each list that has a word for the name, which is all small letters. The words of the
// lists from `whole` on must be all of it.
static unsigned find_lists(Slice name, List whole) {
    if (name.len < SHORTEST_NAME)
        return 0;
    unsigned lists = 0;
    for (const Word *word = ending_of(name.data + name.len - SHORTEST_NAME)->words; word;
         word = word->next) {
        if (word->text.data[word->text.len - 1] != name.data[name.len - 1])
            continue;
        if (word->list < whole ? slice_ends_with(name, word->text) : slice_equal(name, word->text))
            lists |= 1U << word->list;
    }
    return lists;
}

// Its last letters, in lower case.
static inline Slice fold(Slice name, char *letters, size_t size) {
    size_t start = size;
    for (size_t i = name.len; i > 0 && start > 0; i--) {
        if (ascii_is_letter(name.data[i - 1]))
            letters[--start] = (char)(name.data[i - 1] | ' ');
    }
    return (Slice){letters + start, size - start};
}

// "Pass" of dbPass and "PASS" of DB_PASS2, but all of COMPASS.
static Slice last_word(Slice name) {
    while (name.len && !ascii_is_letter(name.data[name.len - 1]))
        name.len--;
    size_t start = name.len;
    while (start > 0 && ascii_is_letter(name.data[start - 1])) {
        bool is_capital = name.data[--start] < 'a';
        if (is_capital && (slice_at(name, start + 1) >= 'a' || slice_at(name, start - 1) >= 'a'))
            break;
    }
    return slice_skip(name, start);
}

static CredentialLayout look_up(Slice name) {
    char letters[LONGEST_ENDING];
    const unsigned lists = find_lists(fold(name, letters, sizeof letters), LIST_WHOLE_NAMES);
    if (lists & 1U << LIST_AUTHORIZATION)
        return CREDENTIAL_AFTER_SCHEME;
    if (lists & 1U << LIST_COOKIE)
        return CREDENTIAL_COOKIES;
    if (lists & 1U << LIST_SET_COOKIE)
        return CREDENTIAL_SET_COOKIE;
    bool is_secret = (lists & 1U << LIST_ENDINGS && !(lists & 1U << LIST_CURSORS)) ||
                     (lists & 1U << LIST_PASS && !(lists & 1U << LIST_OTHER_PASSES) &&
                      slice_is_caseless(last_word(name), "pass")) ||
                     lists & 1U << LIST_WHOLE_NAMES;
    return is_secret ? CREDENTIAL_WHOLE : CREDENTIAL_NONE;
}

bool secret_name_may_end(Slice text) {
    if (text.len < SHORTEST_NAME)
        return false;
    const char *end = text.data + text.len - SHORTEST_NAME;
    char letters[SHORTEST_NAME];
    if (!ascii_is_letter(end[0]) || !ascii_is_letter(end[1]) || !ascii_is_letter(end[2])) {
        size_t far = text.len > LONGEST_ENDING ? text.len - LONGEST_ENDING : 0;
        if (fold(slice_skip(text, far), letters, sizeof letters).len < sizeof letters)
            return false;
        end = letters;
    }
    return ending_of(end)->last_letters & bit_of(end[2]);
}

bool secret_name_may_be_last(Slice text) {
    char letters[LONGEST_ENDING];
    const unsigned lists = find_lists(fold(text, letters, sizeof letters), LIST_COUNT);
    return lists && !(lists & 1U << LIST_CURSORS);
}

CredentialLayout credential_layout(Slice name) {
    return secret_name_may_end(name) ? look_up(name) : CREDENTIAL_NONE;
}

bool secret_name_is(Slice name) {
    CredentialLayout layout = credential_layout(name);
    return layout != CREDENTIAL_NONE && layout != CREDENTIAL_SET_COOKIE;
}

Slice secret_name_below(Slice outer, Slice key) {
    if (slice_equal(outer, SECRET_NAME_ALL))
        return outer;
    bool inherits = credential_layout(outer) != CREDENTIAL_NONE &&
                    credential_layout(key) == CREDENTIAL_NONE &&
                    !slice_is_among_caseless(last_word(key), descriptions);
    return inherits ? SECRET_NAME_ANY : key;
}

Slice secret_name_at(const Path *path) {
    if (!path)
        return SLICE("");
    Slice outer = secret_name_at(path->parent);
    return path->key.data ? secret_name_below(outer, path->key) : outer;
}

bool secret_name_fits_number(Slice number) {
    size_t sign = slice_at(number, 0) == '-', end = sign;
    while (ascii_is_digit(slice_at(number, end)))
        end++;
    return end == number.len && end - sign >= SHORTEST_PIN;
}

bool secret_name_fits_element(Slice text) {
    if (!slice_contains(text, SLICE(" ")) || slice_contains(text, SLICE("=")))
        return true;
    for (Slice rest = text; rest.len;) {
        Slice word = slice_split(&rest, ' ');
        bool has_letter = false, has_digit = false;
        for (size_t i = 0; i < word.len; i++) {
            has_letter |= ascii_is_letter(word.data[i]);
            has_digit |= ascii_is_digit(word.data[i]);
        }
        if ((has_letter && has_digit) || word.len > LONGEST_ENDING ||
            slice_is_among(word, "Bearer Basic"))
            return true;
    }
    return false;
}

// The credentials in a header's value.

static Slice without_scheme(Slice value) {
    size_t len = 0;
    while (len < value.len && (ascii_is_alnum(value.data[len]) || value.data[len] == '-'))
        len++;
    return len < value.len && value.data[len] == ' ' ? slice_trim(slice_skip(value, len)) : value;
}

static Slice next_cookie_value(Slice *rest) {
    Slice value = slice_split(rest, ';');
    Slice name = slice_split(&value, '=');
    return slice_trim(value.data ? value : name);
}

// Repeated headers are joined by commas, and the date in Expires has a comma too.
static void skip_cookie_attributes(Slice *rest) {
    for (slice_split(rest, ','); rest->len; slice_split(rest, ',')) {
        Slice next = slice_trim(*rest);
        size_t len = 0;
        while (len < next.len && !strchr("=;, ", next.data[len]))
            len++;
        if (len < next.len && next.data[len] == '=')
            return;
    }
}

Slice credential_next(CredentialLayout layout, Slice *rest) {
    if (layout == CREDENTIAL_COOKIES || layout == CREDENTIAL_SET_COOKIE) {
        Slice value = next_cookie_value(rest);
        if (layout == CREDENTIAL_SET_COOKIE)
            skip_cookie_attributes(rest);
        return value;
    }
    Slice value = slice_trim(*rest);
    *rest = (Slice){0};
    if (layout == CREDENTIAL_NONE)
        return slice_take(value, 0);
    return layout == CREDENTIAL_AFTER_SCHEME ? without_scheme(value) : value;
}

typedef struct {
    size_t min_size;
    Arena *arena;
} Marking;

static Value mark(const Marking *marking, Slice name, Value value);

static Value mark_list(const Marking *marking, Slice name, Value list) {
    Value *items = ARENA_COPY_ARRAY(marking->arena, list.items, list.len);
    for (size_t i = 0; i < list.len; i++) {
        if (items[i].kind != VALUE_STRING || slice_equal(name, SECRET_NAME_ALL) ||
            secret_name_fits_element(value_text(items[i])))
            items[i] = mark(marking, name, items[i]);
    }
    list.items = items;
    return list;
}

static Value mark_object(const Marking *marking, Slice name, Value object) {
    Member *members = ARENA_COPY_ARRAY(marking->arena, object.members, object.len);
    for (size_t i = 0; i < object.len; i++)
        members[i].value = mark(marking, secret_name_below(name, members[i].key), members[i].value);
    Value marked = value_object(marking->arena, members, object.len);
    marked.flags |= object.flags & (VALUE_CASELESS | VALUE_SORTED);
    return marked;
}

static Value mark(const Marking *marking, Slice name, Value value) {
    bool is_all = slice_equal(name, SECRET_NAME_ALL);
    CredentialLayout layout = is_all ? CREDENTIAL_WHOLE : credential_layout(name);
    if (layout == CREDENTIAL_NONE)
        return value;
    if (value.kind == VALUE_LIST)
        return mark_list(marking, name, value);
    if (value.kind == VALUE_OBJECT)
        return mark_object(marking, name, value);
    bool is_text = value.kind == VALUE_STRING || value.kind == VALUE_BYTES;
    bool is_pin =
        value.kind == VALUE_NUMBER && !is_all && secret_name_fits_number(value_text(value));
    // One that has a mark is known already, and its name adds nothing.
    if ((is_text || is_pin) && (is_all ? value.secrecy != VALUE_IS_SECRET : !value.secrecy))
        value.secrecy = layout == CREDENTIAL_WHOLE && value.len >= marking->min_size
                            ? VALUE_IS_SECRET
                            : VALUE_HOLDS_SECRET;
    return value;
}

Value secret_value_mark(Value value, size_t min_size, Arena *arena) {
    return mark(&(Marking){min_size, arena}, SECRET_NAME_ALL, value);
}

Value secret_value_under(Slice name, Value value, Arena *arena) {
    return mark(&(Marking){SECRET_MIN_INFERRED_SIZE, arena}, name, value);
}
