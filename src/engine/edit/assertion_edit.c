#include "edit/assertion_edit.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "edit/edit_check.h"
#include "edit/insertion.h"

typedef struct {
    const AssertionWish *wish;
    Slice text; // the file as UTF-8
    YamlDocument document;
    bool is_shared; // the step, or its list, may also stand elsewhere
} Editing;

static bool parse(Slice text, Arena *arena, YamlDocument *document, Error *error) {
    *document = (YamlDocument){0};
    bool is_parsed = yaml_node_parse(text, arena, document, error);
    VECTOR_FREE(&document->faults);
    return is_parsed;
}

static const YamlNode *find_step(const YamlNode *root, const AssertionWish *wish, bool *is_shared) {
    const YamlNode *tasks = yaml_node_find(root, SLICE("tasks"));
    for (uint32_t i = 0; tasks && tasks->kind == NODE_LIST && i < tasks->len; i++) {
        const YamlNode *name = yaml_node_find(&tasks->items[i], SLICE("name"));
        const YamlNode *steps = yaml_node_find(&tasks->items[i], SLICE("steps"));
        if (!name || name->kind != NODE_SCALAR || !slice_equal(yaml_node_text(name), wish->task) ||
            !steps || steps->kind != NODE_LIST || wish->step >= steps->len)
            continue;
        const YamlNode *step = &steps->items[wish->step];
        const YamlNode *list = yaml_node_find(step, SLICE("assert"));
        *is_shared = (tasks->flags | tasks->items[i].flags | steps->flags | step->flags |
                      (list ? list->flags : 0)) &
                     NODE_SHARED;
        return step->kind == NODE_MAP && step->len ? step : NULL;
    }
    return NULL;
}

// The document's source lacks the byte order mark, and spells a surrogate pair two bytes shorter.
static size_t offset_in_text(const Editing *editing, size_t offset) {
    enum { SHORT_ESCAPE = sizeof "U0001f600" - 1, LONG_ESCAPE = sizeof "ud83d\\ude00" - 1 };
    const char *source = editing->document.source.data;
    size_t at = editing->text.len - text_skip_bom(editing->text).len;
    for (size_t i = 0; i < offset;) {
        bool is_respelt = source[i] != editing->text.data[at];
        i += is_respelt ? SHORT_ESCAPE : 1;
        at += is_respelt ? LONG_ESCAPE : 1;
    }
    return at;
}

static void show_line(Slice text, size_t end, AssertionEdit *edit) {
    Slice before = slice_take(text, end);
    while (slice_ends_with(before, SLICE("\n")) || slice_ends_with(before, SLICE("\r")))
        before.len--;
    Error place;
    error_locate(&place, before);
    edit->line = place.line;
    Slice rest = slice_skip(text, before.len - slice_after_last(before, '\n').len);
    edit->shown = slice_trim(slice_split(&rest, '\n'));
}

static bool try_insertion(const Editing *editing, Insertion insertion, Arena *arena,
                          AssertionEdit *edit) {
    size_t first = offset_in_text(editing, insertion.opening.offset);
    size_t second = offset_in_text(editing, insertion.addition.offset);
    Buffer text = {0};
    buffer_append(&text, slice_take(editing->text, first));
    buffer_append(&text, insertion.opening.text);
    buffer_append(&text, slice_skip(slice_take(editing->text, second), first));
    buffer_append(&text, insertion.addition.text);
    size_t end = text.len;
    buffer_append(&text, slice_skip(editing->text, second));
    Arena scratch = {0};
    YamlDocument edited;
    Error ignored;
    bool is_right = parse(buffer_slice(&text), &scratch, &edited, &ignored) &&
                    edit_check_passes(&editing->document.root, &edited.root, editing->wish);
    if (is_right) {
        edit->bytes = arena_copy(arena, buffer_slice(&text));
        show_line(edit->bytes, end, edit);
    }
    arena_free(&scratch);
    buffer_free(&text);
    return is_right;
}

static bool has_assertion(const YamlNode *list, Slice assertion) {
    for (uint32_t i = 0; list && list->kind == NODE_LIST && i < list->len; i++)
        if (has_assertion(&list->items[i], assertion))
            return true;
    return list && list->kind == NODE_SCALAR && slice_equal(yaml_node_text(list), assertion);
}

static bool edit_text(Editing *editing, Arena *arena, AssertionEdit *edit, Error *error) {
    if (!parse(editing->text, arena, &editing->document, error))
        return false;
    const YamlNode *step = find_step(&editing->document.root, editing->wish, &editing->is_shared);
    if (!step)
        return error_set(error, arena, "the file has no such step");
    if (has_assertion(yaml_node_find(step, SLICE("assert")), editing->wish->assertion))
        return error_set(error, arena, "the step has this assertion already");
    Insertions ways =
        insertion_list(editing->document.source, step, editing->wish->assertion, arena);
    bool is_made = false;
    for (size_t i = 0; i < ways.count && !is_made; i++)
        is_made = try_insertion(editing, ways.items[i], arena, edit);
    VECTOR_FREE(&ways);
    return is_made ||
           error_set(error, arena, "%s",
                     editing->is_shared ? "this step's assertions are shared by an alias"
                                        : "no line can be added to this step as it is written");
}

bool assertion_edit_make(Slice bytes, const AssertionWish *wish, Arena *arena, AssertionEdit *edit,
                         Error *error) {
    Editing editing = {.wish = wish};
    return saved_text_decode(bytes, arena, &editing.text, error) &&
           edit_text(&editing, arena, edit, error) &&
           (saved_text_encode(edit->bytes, bytes, arena, &edit->bytes) ||
            error_set(error, arena, "the assertion is not valid Unicode"));
}
