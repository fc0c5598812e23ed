#include "tui/compare/body_contrast.h"

#include "kinds/http/decode.h"
#include "report/body_text.h"
#include "tui/body/json_secret.h"
#include "tui/compare/line_contrast.h"
#include "value/diff.h"
#include "value/json.h"

enum { ENOUGH_OF_A_VALUE = 1 << 16 };

typedef struct {
    Body kept;
    TypedBody typed;
    bool is_json;
    Buffer storage;
} Version;

static Version version_of(const Transcript *transcript, Side side) {
    const Part *request = transcript_request(transcript);
    bool is_request = side == SIDE_REQUEST;
    Version version = {.kept = is_request ? request->body : transcript_response(transcript)->body,
                       .is_json = decode_is_json(
                           is_request ? request->fields : transcript_response(transcript)->fields)};
    version.typed = is_request ? body_text_of_request(request, &version.storage)
                               : body_text_of_response(transcript);
    return version;
}

static bool parse(const Contrast *contrast, const Version *version, Arena *arena, Value *tree) {
    Error error;
    return version->is_json && json_parse(version->typed.bytes, arena, tree, &error) &&
           !(contrast->scrubber && json_secret_spans_values(contrast->scrubber, version->typed));
}

static Slice value_words(const Contrast *contrast, const Path *path, Value value, Arena *arena) {
    if (value.kind == VALUE_ABSENT)
        return (Slice){0};
    Buffer text = {0};
    json_secret_write(contrast->scrubber, &text, secret_name_at(path), value, ENOUGH_OF_A_VALUE);
    return buffer_finish(&text, arena);
}

static void add_difference(Contrast *contrast, const char *root, const Difference *difference) {
    Arena arena = {0};
    Buffer path = {0};
    buffer_append_text(&path, root);
    path_write(&path, difference->path);
    Buffer label = {0};
    scrubber_write_text(contrast->scrubber, &label, buffer_slice(&path));
    contrast_add_pair(contrast, buffer_finish(&label, &arena),
                      value_words(contrast, difference->path, difference->left, &arena),
                      value_words(contrast, difference->path, difference->right, &arena));
    buffer_free(&path);
    arena_free(&arena);
}

static bool add_json(Contrast *contrast, const Version *before, const Version *after, Side side) {
    Arena arena = {0};
    Value left, right;
    bool is_json = parse(contrast, before, &arena, &left) && parse(contrast, after, &arena, &right);
    if (is_json) {
        Difference *found = ARENA_ARRAY(&arena, Difference, CONTRAST_MOST_PER_PART);
        size_t count = diff_values(left, right, &arena, found, CONTRAST_MOST_PER_PART);
        for (size_t i = 0; i < count && i < CONTRAST_MOST_PER_PART; i++)
            add_difference(contrast, side == SIDE_REQUEST ? "request.body" : "body", &found[i]);
        if (count == 0)
            contrast_say(contrast, CHANGE_NOTE, "The same JSON, written another way");
        if (count > CONTRAST_MOST_PER_PART)
            contrast_say(contrast, CHANGE_NOTE, "… and %zu more", count - CONTRAST_MOST_PER_PART);
    }
    arena_free(&arena);
    return is_json;
}

static void add_text(Contrast *contrast, TypedBody before, TypedBody after) {
    Buffer left = {0}, right = {0};
    scrubber_write_body(contrast->scrubber, &left, before, SIZE_MAX);
    scrubber_write_body(contrast->scrubber, &right, after, SIZE_MAX);
    if (slice_equal(buffer_slice(&left), buffer_slice(&right)))
        contrast_say(contrast, CHANGE_NOTE, "Only secrets differ");
    else
        line_contrast_add(contrast, buffer_slice(&left), buffer_slice(&right));
    buffer_free(&left);
    buffer_free(&right);
}

static void add_heading(Contrast *contrast, Side side, size_t before, size_t after) {
    const char *name = side == SIDE_REQUEST ? "Request body" : "Response body";
    Slice sizes = before == after ? arena_format(&contrast->arena, "%zu B", after)
                                  : arena_format(&contrast->arena, "%zu B  %s  %zu B", before,
                                                 cell_symbol("→", "->"), after);
    contrast_add(contrast,
                 (Change){.kind = CHANGE_HEADING, .label = slice_of(name), .after = sizes});
}

static void add_rows(Contrast *contrast, const Version *before, const Version *after, Side side) {
    bool is_whole = !body_is_partial(before->kept) && !body_is_partial(after->kept);
    bool is_same = is_whole && slice_equal(before->typed.bytes, after->typed.bytes);
    if (is_same && side == SIDE_REQUEST)
        return;
    add_heading(contrast, side, before->kept.size, after->kept.size);
    if (!is_whole)
        contrast_say(contrast, CHANGE_NOTE, "Not compared: one of the two was not kept whole");
    else if (is_same)
        contrast_say(contrast, CHANGE_NOTE, "The same");
    else if (body_text_is_binary(before->typed) || body_text_is_binary(after->typed))
        contrast_say(contrast, CHANGE_ALTERED, "Binary, and different from offset %zu on",
                     slice_shared_start(before->typed.bytes, after->typed.bytes));
    else if (!add_json(contrast, before, after, side))
        add_text(contrast, before->typed, after->typed);
}

void body_contrast_add(Contrast *contrast, const Transcript *before, const Transcript *after,
                       Side side) {
    Version left = version_of(before, side), right = version_of(after, side);
    add_rows(contrast, &left, &right, side);
    buffer_free(&left.storage);
    buffer_free(&right.storage);
}
