#include "import/import_name.h"

#include "base/text.h"
#include "import/import_text.h"

#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

enum { ENOUGH_BYTES = 48, MOST_BYTES = 80, ASCII_END = 128 };

typedef struct {
    Buffer text;
    NameStyle style;
    ucs4_t previous; // 0 between words
} Name;

static bool may_hold(const Name *name, ucs4_t c) {
    if (name->style != NAME_KEBAB)
        return c < ASCII_END && (name->text.len ? uc_is_alnum(c) : uc_is_alpha(c));
    return uc_is_alnum(c) || (c >= ASCII_END && uc_is_general_category(c, UC_CATEGORY_M));
}

// False once the name is long enough.
static bool add_character(Name *name, ucs4_t c) {
    bool starts_word =
        name->text.len && (!name->previous || (uc_is_lower(name->previous) && uc_is_upper(c)));
    if (name->text.len >= (starts_word ? ENOUGH_BYTES : MOST_BYTES))
        return false;
    if (starts_word && name->style != NAME_CAMEL)
        buffer_append_byte(&name->text, name->style == NAME_KEBAB ? '-' : '_');
    bool is_upper = name->style == NAME_UPPER || (name->style == NAME_CAMEL && starts_word);
    text_write_character(&name->text, is_upper ? uc_toupper(c) : uc_tolower(c));
    name->previous = c;
    return true;
}

static bool add_words(Name *name, Slice words) {
    for (name->previous = 0; words.len;) {
        ucs4_t c = 0;
        words = slice_skip(words, (size_t)u8_mbtouc(&c, (const uint8_t *)words.data, words.len));
        if (!may_hold(name, c))
            name->previous = 0;
        else if (!add_character(name, c))
            return false;
    }
    return true;
}

Slice import_name_make(ImportPlan *plan, Slice title, NameStyle style, const char *otherwise) {
    Name name = {.style = style};
    while (title.len && add_words(&name, import_text_next(plan, &title).literal))
        continue;
    return name.text.len ? buffer_finish(&name.text, &plan->arena) : slice_of(otherwise);
}

Slice import_name_claim(ImportPlan *plan, Table *taken, Slice name, const char *separator) {
    // The slot counts the numbers that were tried, so that many of one name take linear time.
    TableSlot *tried = table_find(taken, name);
    Slice unique = name;
    while (tried && table_find(taken, unique))
        unique =
            arena_format(&plan->arena, "%.*s%s%zu", SLICE_ARG(name), separator, ++tried->index + 1);
    table_add(taken, unique);
    return unique;
}
