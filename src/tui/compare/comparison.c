#include "tui/compare/comparison.h"

#include "base/text.h"
#include "report/transcript_text.h"
#include "tui/body/tree.h"
#include "value/diff.h"
#include "value/json.h"

enum { LONGEST_TEXT = 1024, KEPT_LEAD = 16, ARROW_WIDTH = 5 };

void comparison_free(Comparison *comparison) {
    VECTOR_FREE(&comparison->rows);
    arena_free(&comparison->arena);
}

static Slice keep(Comparison *comparison, Slice text) {
    return text.data ? arena_copy(&comparison->arena, text_cut(text, LONGEST_TEXT)) : text;
}

void comparison_add(Comparison *comparison, Change change) {
    VECTOR_PUSH(&comparison->rows,
                (Change){change.kind, keep(comparison, change.label),
                         keep(comparison, change.before), keep(comparison, change.after)});
}

void comparison_say(Comparison *comparison, ChangeKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Slice words = arena_vformat(&comparison->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&comparison->rows, (Change){.kind = kind, .label = words});
}

// So much of a long common start is left out that the first difference shows.
static size_t skipped_start(const Comparison *comparison, Slice a, Slice b) {
    size_t same = slice_shared_start(a, b);
    bool is_far = same > KEPT_LEAD && same + KEPT_LEAD > (size_t)comparison->room;
    return is_far ? text_cut(a, same - KEPT_LEAD).len : 0;
}

static Slice without_start(Comparison *comparison, Slice text, size_t start) {
    Slice rest = text_cut(slice_skip(text, start), LONGEST_TEXT);
    return start ? arena_format(&comparison->arena, "…%.*s", SLICE_ARG(rest)) : rest;
}

void comparison_add_pair(Comparison *comparison, Slice label, Slice before, Slice after) {
    int room = comparison->room;
    if (!before.data || !after.data) {
        comparison_add(comparison,
                       (Change){after.data ? CHANGE_ADDED : CHANGE_REMOVED, label, before, after});
    } else if (slice_equal(before, after)) {
        bool hides = slice_contains(before, SLICE("«secret"));
        comparison_add(comparison,
                       (Change){CHANGE_ALTERED, label, text_cut(before, LONGEST_TEXT),
                                hides ? SLICE("another secret") : SLICE("the same at its start")});
    } else if (cell_width(before, room) + ARROW_WIDTH + cell_width(after, room) <= room) {
        comparison_add(comparison, (Change){CHANGE_ALTERED, label, before, after});
    } else {
        size_t start = skipped_start(comparison, before, after);
        comparison_add(comparison, (Change){.kind = CHANGE_ALTERED, .label = label});
        comparison_add(comparison, (Change){.kind = CHANGE_REMOVED,
                                            .before = without_start(comparison, before, start)});
        comparison_add(comparison, (Change){.kind = CHANGE_ADDED,
                                            .after = without_start(comparison, after, start)});
    }
}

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

static void add_line(Comparison *comparison, Reader *before, Reader *after) {
    Slice left = before ? take_line(before) : (Slice){0};
    Slice right = after ? take_line(after) : (Slice){0};
    bool differs_within = !slice_equal(without_newline(left), without_newline(right));
    Slice label = arena_format(&comparison->arena, "line %zu", (after ? after : before)->number);
    comparison_add_pair(comparison, label, differs_within ? without_newline(left) : left,
                        differs_within ? without_newline(right) : right);
}

static void skip_same(Reader *before, Reader *after) {
    for (Reader left = *before, right = *after;
         left.rest.len && slice_equal(take_line(&left), take_line(&right));) {
        *before = left;
        *after = right;
    }
}

// The texts are scrubbed already.
static void add_lines(Comparison *comparison, Slice before, Slice after) {
    Reader left = {.rest = before}, right = {.rest = after};
    size_t limit = comparison->rows.count + COMPARISON_MOST_PER_PART;
    for (skip_same(&left, &right); left.rest.len || right.rest.len; skip_same(&left, &right)) {
        if (comparison->rows.count >= limit) {
            comparison_say(comparison, CHANGE_NOTE, "… and more from line %zu on",
                           right.number + 1);
            return;
        }
        size_t removed = 0, added = 0;
        find_agreement(left, right, &removed, &added);
        for (size_t i = 0; i < removed || i < added; i++)
            add_line(comparison, i < removed ? &left : NULL, i < added ? &right : NULL);
    }
}

enum { ENOUGH_OF_A_VALUE = 1 << 16 };

typedef struct {
    const Transcript *transcript;
    const Part *part;
    bool is_json;
    TypedBody typed;
    Buffer storage;
} Version;

static bool parse(const Comparison *comparison, const Version *version, Arena *arena, Value *tree) {
    Error error;
    return version->is_json && json_parse(version->typed.bytes, arena, tree, &error) &&
           !(comparison->scrubber &&
             json_secret_spans_values(comparison->scrubber, version->typed));
}

static Slice value_words(const Comparison *comparison, const Path *path, Value value,
                         Arena *arena) {
    if (value.kind == VALUE_ABSENT)
        return (Slice){0};
    Buffer text = {0};
    json_secret_write(comparison->scrubber, &text, secret_name_at(path), value, ENOUGH_OF_A_VALUE);
    return buffer_finish(&text, arena);
}

static void add_difference(Comparison *comparison, Slice root, const Difference *difference) {
    Arena arena = {0};
    Buffer path = {0};
    buffer_append(&path, root);
    path_write(&path, difference->path);
    Buffer label = {0};
    scrubber_write_text(comparison->scrubber, &label, buffer_slice(&path));
    comparison_add_pair(comparison, buffer_finish(&label, &arena),
                        value_words(comparison, difference->path, difference->left, &arena),
                        value_words(comparison, difference->path, difference->right, &arena));
    buffer_free(&path);
    arena_free(&arena);
}

static bool add_json(Comparison *comparison, const Version *before, const Version *after) {
    Arena arena = {0};
    Value left, right;
    bool is_json =
        parse(comparison, before, &arena, &left) && parse(comparison, after, &arena, &right);
    if (is_json) {
        Difference *found = ARENA_ARRAY(&arena, Difference, COMPARISON_MOST_PER_PART);
        size_t count = diff_values(left, right, &arena, found, COMPARISON_MOST_PER_PART);
        for (size_t i = 0; i < count && i < COMPARISON_MOST_PER_PART; i++)
            add_difference(comparison, body_pane_path(after->transcript, after->part, &arena),
                           &found[i]);
        if (count == 0)
            comparison_say(comparison, CHANGE_NOTE, "The same JSON, written another way");
        if (count > COMPARISON_MOST_PER_PART)
            comparison_say(comparison, CHANGE_NOTE, "… and %zu more",
                           count - COMPARISON_MOST_PER_PART);
    }
    arena_free(&arena);
    return is_json;
}

static void add_text_bodies(Comparison *comparison, TypedBody before, TypedBody after) {
    Buffer left = {0}, right = {0};
    scrubber_write_body(comparison->scrubber, &left, before, SIZE_MAX);
    scrubber_write_body(comparison->scrubber, &right, after, SIZE_MAX);
    if (slice_equal(buffer_slice(&left), buffer_slice(&right)))
        comparison_say(comparison, CHANGE_NOTE, "Only secrets differ");
    else
        add_lines(comparison, buffer_slice(&left), buffer_slice(&right));
    buffer_free(&left);
    buffer_free(&right);
}

static void add_heading(Comparison *comparison, Slice name, size_t before, size_t after) {
    Slice sizes = before == after ? arena_format(&comparison->arena, "%zu B", after)
                                  : arena_format(&comparison->arena, "%zu B  %s  %zu B", before,
                                                 cell_symbol("→", "->"), after);
    comparison_add(comparison, (Change){.kind = CHANGE_HEADING, .label = name, .after = sizes});
}

static void add_rows(Comparison *comparison, const Version *before, const Version *after) {
    bool is_whole = !body_is_partial(before->part->body) && !body_is_partial(after->part->body);
    bool is_same = is_whole && slice_equal(before->typed.bytes, after->typed.bytes);
    if (is_same && after->part->direction == DIRECTION_SENT)
        return;
    add_heading(comparison, body_pane_title(after->part), before->part->body.size,
                after->part->body.size);
    if (!is_whole)
        comparison_say(comparison, CHANGE_NOTE, "Not compared: one of the two was not kept whole");
    else if (is_same)
        comparison_say(comparison, CHANGE_NOTE, "The same");
    else if (transcript_text_is_binary(before->typed) || transcript_text_is_binary(after->typed))
        comparison_say(comparison, CHANGE_ALTERED, "Binary, and different from offset %zu on",
                       slice_shared_start(before->typed.bytes, after->typed.bytes));
    else if (!add_json(comparison, before, after))
        add_text_bodies(comparison, before->typed, after->typed);
}

void comparison_add_bodies(Comparison *comparison, const Transcript *before, const Part *old,
                           const Transcript *after, const Part *new) {
    Version left = {.transcript = before, .part = old, .is_json = body_pane_is_json(before, old)};
    Version right = {.transcript = after, .part = new, .is_json = body_pane_is_json(after, new)};
    left.typed = transcript_text_body(before, old, &left.storage);
    right.typed = transcript_text_body(after, new, &right.storage);
    add_rows(comparison, &left, &right);
    buffer_free(&left.storage);
    buffer_free(&right.storage);
}
