#include "plan/phrase.h"

#include "base/buffer.h"

void phrase_add(Phrase *phrase, Slice name) {
    if (phrase->count < PHRASE_MAX_NAMES)
        phrase->names[phrase->count] = name;
    phrase->count++;
}

const char *phrase_words(const Phrase *phrase, const char *conjunction, Arena *arena) {
    Buffer words = {0};
    for (size_t i = 0; i < phrase->count && i < PHRASE_MAX_NAMES; i++) {
        if (i > 0 && i + 1 == phrase->count)
            buffer_format(&words, " %s ", conjunction);
        else if (i > 0)
            buffer_append_text(&words, ", ");
        buffer_append(&words, phrase->names[i]);
    }
    if (phrase->count > PHRASE_MAX_NAMES)
        buffer_format(&words, " %s %zu more", conjunction, phrase->count - PHRASE_MAX_NAMES);
    return buffer_finish(&words, arena).data;
}
