#include "tui/compare/contrast.h"

#include "base/text.h"

enum { LONGEST_TEXT = 1024, KEPT_LEAD = 16, ARROW_WIDTH = 5 };

void contrast_free(Contrast *contrast) {
    VECTOR_FREE(&contrast->rows);
    arena_free(&contrast->arena);
}

static Slice keep(Contrast *contrast, Slice text) {
    return text.data ? arena_copy(&contrast->arena, text_cut(text, LONGEST_TEXT)) : text;
}

void contrast_add(Contrast *contrast, Change change) {
    VECTOR_PUSH(&contrast->rows,
                (Change){change.kind, keep(contrast, change.label), keep(contrast, change.before),
                         keep(contrast, change.after)});
}

void contrast_say(Contrast *contrast, ChangeKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Slice words = arena_vformat(&contrast->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&contrast->rows, (Change){.kind = kind, .label = words});
}

// So much of a long common start is left out that the first difference shows.
static size_t dull_start(const Contrast *contrast, Slice a, Slice b) {
    size_t same = slice_shared_start(a, b);
    bool is_far = same > KEPT_LEAD && same + KEPT_LEAD > (size_t)contrast->room;
    return is_far ? text_cut(a, same - KEPT_LEAD).len : 0;
}

static Slice without_start(Contrast *contrast, Slice text, size_t start) {
    Slice rest = text_cut(slice_skip(text, start), LONGEST_TEXT);
    return start ? arena_format(&contrast->arena, "…%.*s", SLICE_ARG(rest)) : rest;
}

void contrast_add_pair(Contrast *contrast, Slice label, Slice before, Slice after) {
    int room = contrast->room;
    if (!before.data || !after.data) {
        contrast_add(contrast,
                     (Change){after.data ? CHANGE_ADDED : CHANGE_REMOVED, label, before, after});
    } else if (slice_equal(before, after)) {
        bool hides = slice_contains(before, SLICE("«secret"));
        contrast_add(contrast,
                     (Change){CHANGE_ALTERED, label, text_cut(before, LONGEST_TEXT),
                              hides ? SLICE("another secret") : SLICE("the same at its start")});
    } else if (cell_width(before, room) + ARROW_WIDTH + cell_width(after, room) <= room) {
        contrast_add(contrast, (Change){CHANGE_ALTERED, label, before, after});
    } else {
        size_t start = dull_start(contrast, before, after);
        contrast_add(contrast, (Change){.kind = CHANGE_ALTERED, .label = label});
        contrast_add(contrast, (Change){.kind = CHANGE_REMOVED,
                                        .before = without_start(contrast, before, start)});
        contrast_add(contrast, (Change){.kind = CHANGE_ADDED,
                                        .after = without_start(contrast, after, start)});
    }
}
