#include "tui/compare/line_contrast.h"

// How many lines ahead it looks for the place where the texts agree again.
enum { WINDOW = 64 };

typedef struct {
    Slice rest;
    size_t number; // of the line that was taken last
} Reader;

// With its line break, so that one which differs only there is seen.
static Slice take_line(Reader *reader) {
    const char *end = memchr(reader->rest.data, '\n', reader->rest.len);
    Slice line = slice_take(reader->rest, end ? (size_t)(end + 1 - reader->rest.data) : SIZE_MAX);
    reader->rest = slice_skip(reader->rest, line.len);
    reader->number++;
    return line;
}

static size_t look_ahead(Reader reader, Slice lines[WINDOW]) {
    size_t count = 0;
    while (count < WINDOW && reader.rest.len)
        lines[count++] = take_line(&reader);
    return count;
}

// The fewest lines to take from each, for the next two to be the same.
static void find_agreement(Reader before, Reader after, size_t *removed, size_t *added) {
    Slice left[WINDOW], right[WINDOW];
    size_t left_count = look_ahead(before, left), right_count = look_ahead(after, right);
    *removed = left_count;
    *added = right_count;
    for (size_t i = 0; i < left_count; i++) {
        for (size_t k = 0; k < right_count && i + k < *removed + *added; k++) {
            if (slice_equal(left[i], right[k])) {
                *removed = i;
                *added = k;
            }
        }
    }
}

static Slice without_newline(Slice line) {
    return slice_take(line, line.len - slice_ends_with(line, SLICE("\n")));
}

static void add_line(Contrast *contrast, Reader *before, Reader *after) {
    Slice left = before ? take_line(before) : (Slice){0};
    Slice right = after ? take_line(after) : (Slice){0};
    bool differs_within = !slice_equal(without_newline(left), without_newline(right));
    Slice label = arena_format(&contrast->arena, "line %zu", (after ? after : before)->number);
    contrast_add_pair(contrast, label, differs_within ? without_newline(left) : left,
                      differs_within ? without_newline(right) : right);
}

static void skip_same(Reader *before, Reader *after) {
    for (Reader left = *before, right = *after;
         left.rest.len && slice_equal(take_line(&left), take_line(&right));) {
        *before = left;
        *after = right;
    }
}

void line_contrast_add(Contrast *contrast, Slice before, Slice after) {
    Reader left = {.rest = before}, right = {.rest = after};
    size_t limit = contrast->rows.count + CONTRAST_MOST_PER_PART;
    for (skip_same(&left, &right); left.rest.len || right.rest.len; skip_same(&left, &right)) {
        if (contrast->rows.count >= limit) {
            contrast_say(contrast, CHANGE_NOTE, "… and more from line %zu on", right.number + 1);
            return;
        }
        size_t removed = 0, added = 0;
        find_agreement(left, right, &removed, &added);
        for (size_t i = 0; i < removed || i < added; i++)
            add_line(contrast, i < removed ? &left : NULL, i < added ? &right : NULL);
    }
}
