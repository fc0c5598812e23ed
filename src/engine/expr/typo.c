#include "expr/typo.h"

#include "base/error.h"
#include "base/text.h"
#include "expr/function.h"

// The shorter two names are, the likelier it is that both are words: id and ip, data and date.
enum { SHORTEST_SWAPPED = 3, SHORTEST_WITH_EXTRA_LETTER = 4, SHORTEST_REPLACED = 5 };

enum { LONGEST_NAME = 64 };

static bool are_keyboard_neighbours(char a, char b) {
    static const char rows[] = " qwertyuiop asdfghjkl zxcvbnm ";
    const char *at = ascii_is_letter(a) ? strchr(rows, a) : NULL;
    return at && b != ' ' && (at[-1] == b || at[1] == b);
}

// Both are folded, and `longer` has at most one letter more.
static bool differ_by_one_slip(Slice longer, Slice shorter) {
    const size_t at = slice_shared_start(longer, shorter);
    if (at == longer.len)
        return true;
    Slice a = slice_skip(longer, at), b = slice_skip(shorter, at);
    // Digits tell siblings apart: line1 and line2, address and address2.
    if (ascii_is_digit(a.data[0]))
        return false;
    if (a.len > b.len)
        return longer.len >= SHORTEST_WITH_EXTRA_LETTER && slice_equal(slice_skip(a, 1), b);
    if (ascii_is_digit(b.data[0]))
        return false;
    if (slice_equal(slice_skip(a, 1), slice_skip(b, 1)))
        return (longer.len >= SHORTEST_REPLACED && at > 0) ||
               (longer.len >= SHORTEST_REPLACED - 1 && are_keyboard_neighbours(*a.data, *b.data));
    return longer.len >= SHORTEST_SWAPPED && a.data[0] == b.data[1] && a.data[1] == b.data[0] &&
           slice_equal(slice_skip(a, 2), slice_skip(b, 2));
}

// Without case, - and _. Empty where the name is too long for anyone to have typed it.
static Slice fold(Slice name, char storage[LONGEST_NAME]) {
    size_t len = 0;
    for (size_t i = 0; name.len <= LONGEST_NAME && i < name.len; i++) {
        if (name.data[i] != '-' && name.data[i] != '_')
            storage[len++] = ascii_lower(name.data[i]);
    }
    return (Slice){storage, len};
}

static bool is_near(Slice folded, Slice known) {
    char storage[LONGEST_NAME];
    Slice other = fold(known, storage);
    Slice longer = folded.len > other.len ? folded : other;
    Slice shorter = folded.len > other.len ? other : folded;
    return shorter.len && longer.len - shorter.len <= 1 && differ_by_one_slip(longer, shorter);
}

bool typo_is_likely(Slice written, Slice known) {
    char storage[LONGEST_NAME];
    return is_near(fold(written, storage), known);
}

Slice typo_find_key(Value object, Slice written, Arena *arena) {
    char storage[LONGEST_NAME];
    Slice folded = fold(written, storage);
    bool is_lazy = object.kind == VALUE_LAZY;
    if (!is_lazy && object.kind != VALUE_OBJECT)
        return (Slice){0};
    Value keys = is_lazy ? builtin_keys_of(object, arena) : object;
    for (uint32_t i = 0; i < keys.len; i++) {
        Slice key = is_lazy ? value_text(keys.items[i]) : object.members[i].key;
        if (!is_near(folded, key) || slice_equal(key, written))
            continue;
        // A repeat keeps only the fields that are spelt right, so a response's cannot be asked for.
        if (place_is_response(object) || value_field(object, key, arena).kind > VALUE_NIL)
            return key;
    }
    return (Slice){0};
}

const char *typo_question(Slice meant, Arena *arena) {
    Buffer visible = {0};
    text_write_visible(&visible, meant);
    return suggestion_words(&(Suggestion){.best = buffer_finish(&visible, arena)}, arena);
}
