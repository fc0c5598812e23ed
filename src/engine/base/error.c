#include "base/error.h"

bool error_set(Error *error, Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = (Error){.message = arena_vformat(arena, format, arguments)};
    va_end(arguments);
    return false;
}

void error_locate(Error *error, Slice before) {
    error->line = error->column = 1;
    for (size_t i = 0; i < before.len; i++) {
        if (before.data[i] == '\n') {
            error->line++;
            error->column = 1;
        } else if ((before.data[i] & 0xc0) != 0x80) {
            error->column++;
        }
    }
}

enum { LONGEST_NAME = 64 };

// Names are compared without case, - and _, so base_url is nearest of all to baseUrl.
static size_t normalise(Slice name, char out[LONGEST_NAME]) {
    size_t len = 0;
    for (size_t i = 0; i < name.len && len < LONGEST_NAME; i++) {
        char c = name.data[i];
        if (c != '-' && c != '_')
            out[len++] = ascii_lower(c);
    }
    return len;
}

Slice suggestion_fold(Slice name, Arena *arena) {
    char folded[LONGEST_NAME];
    size_t len = normalise(name, folded);
    return arena_copy(arena, (Slice){folded, len});
}

static uint8_t smaller(uint8_t a, int b) {
    return b < a ? (uint8_t)b : a;
}

// Insertions, deletions, replacements and swaps of neighbours.
static size_t count_edits(const char *a, size_t a_len, const char *b, size_t b_len) {
    uint8_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            uint8_t best = (uint8_t)(i + j);
            if (i > 0 && j > 0) {
                best = smaller(best, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
                best = smaller(smaller(best, edits[i - 1][j] + 1), edits[i][j - 1] + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_len][b_len];
}

void suggestion_offer(Suggestion *suggestion, Slice known) {
    char typed[LONGEST_NAME], offered[LONGEST_NAME];
    size_t typed_len = normalise(suggestion->typed, typed);
    size_t offered_len = normalise(known, offered);
    size_t allowed = typed_len < 3 ? 0 : typed_len < 6 ? 1 : typed_len < 9 ? 2 : 3;
    if (typed_len > offered_len + allowed || offered_len > typed_len + allowed)
        return;
    size_t distance = count_edits(typed, typed_len, offered, offered_len);
    if (distance <= allowed && (suggestion->best.len == 0 || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}

const char *suggestion_words(const Suggestion *suggestion, Arena *arena) {
    if (suggestion->best.len == 0)
        return "";
    return arena_format(arena, "; did you mean \"%.*s\"?", SLICE_ARG(suggestion->best)).data;
}
