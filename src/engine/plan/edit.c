#include "plan/edit.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "value/json.h"
#include "value/yaml_node.h"

// The ways in which one more assertion could be written into a step's text. They follow the
// step's own style, and only add bytes. Not each one is sure to parse as meant.
typedef struct {
    size_t offset; // in the document's source
    Slice text;
} Insert;

// `opening` comes first in the text, and is empty unless a lone assertion becomes a list.
typedef struct {
    Insert opening, addition;
} Insertion;

typedef VECTOR(Insertion) Insertions;

typedef struct {
    Slice source;
    const char *newline;
    Arena *arena;
    Insertions found;
} Writing;

static size_t line_start(Slice source, size_t offset) {
    return offset - slice_after_last(slice_take(source, offset), '\n').len;
}

// In a block, only blanks and dashes precede a key or a dash, so bytes are columns.
static int column_of(Slice source, size_t offset) {
    return (int)(offset - line_start(source, offset));
}

static size_t skip_back_blanks(Slice source, size_t offset) {
    while (offset > 0 && strchr(" \t\r\n", source.data[offset - 1]))
        offset--;
    return offset;
}

static void offer(Writing *writing, Insert opening, size_t offset, Slice text) {
    VECTOR_PUSH(&writing->found, (Insertion){opening, {offset, text}});
}

// Below the line on which a node ends. A block scalar ends at the start of the next.
static void offer_lines(Writing *writing, Insert opening, size_t end, Slice lines) {
    size_t rest = slice_find(slice_skip(writing->source, end - 1), SLICE("\n"));
    if (rest == SLICE_NOT_FOUND)
        offer(writing, opening, writing->source.len,
              arena_format(writing->arena, "%s%.*s", writing->newline, SLICE_ARG(lines)));
    else
        offer(writing, opening, end + rest,
              arena_format(writing->arena, "%.*s%s", SLICE_ARG(lines), writing->newline));
}

static Slice list_line(const Writing *writing, int column, Slice item) {
    return arena_format(writing->arena, "%*s- %.*s", column, "", SLICE_ARG(item));
}

// An anchor may come before the first dash.
static int dash_column(Slice source, const YamlNode *list) {
    for (Slice rest = slice_skip(source, list->start); rest.data;) {
        Slice line = slice_trim(slice_split(&rest, '\n'));
        if (slice_starts_with(line, SLICE("-")))
            return column_of(source, (size_t)(line.data - source.data));
    }
    return 0;
}

// `last` is the flow collection's last member, or NULL.
static void offer_in_flow(Writing *writing, const YamlNode *flow, const YamlNode *last,
                          Slice member) {
    Slice source = writing->source;
    size_t closer = flow->end - 1, after = skip_back_blanks(source, closer);
    bool has_comma = source.data[after - 1] == ',';
    if (has_comma && last && after < line_start(source, closer)) {
        Slice line = slice_skip(source, line_start(source, after));
        int indent = (int)(slice_trim(line).data - line.data);
        offer_lines(writing, (Insert){0}, after,
                    arena_format(writing->arena, "%*s%.*s,", indent, "", SLICE_ARG(member)));
    }
    Slice joined = arena_format(writing->arena, "%s%.*s",
                                !last       ? ""
                                : has_comma ? " "
                                            : ", ",
                                SLICE_ARG(member));
    offer(writing, (Insert){0}, after, joined);
    // A comment may stand between that member and the bracket.
    if (last && last->end > flow->start && last->end <= closer)
        offer(writing, (Insert){0}, last->end,
              arena_format(writing->arena, ", %.*s", SLICE_ARG(member)));
    offer(writing, (Insert){0}, closer, joined);
    offer(writing, (Insert){0}, closer, member);
}

static int key_column(Slice source, const YamlNode *step) {
    for (uint32_t i = 0; i < step->len; i++)
        if (step->pairs[i].key.start >= step->start && !(step->pairs[i].key.flags & NODE_SHARED))
            return column_of(source, step->pairs[i].key.start);
    return column_of(source, step->start);
}

static bool is_like_json(Slice source, const YamlNode *step) {
    return step->flags & NODE_FLOW && source.data[step->pairs[0].key.start] == '"';
}

static void offer_new_list(Writing *writing, const YamlNode *step, Slice item) {
    if (step->flags & NODE_FLOW) {
        const char *key = is_like_json(writing->source, step) ? "\"assert\"" : "assert";
        offer_in_flow(writing, step, &step->pairs[step->len - 1].value,
                      arena_format(writing->arena, "%s: [%.*s]", key, SLICE_ARG(item)));
        return;
    }
    int column = key_column(writing->source, step);
    offer_lines(writing, (Insert){0}, step->end,
                arena_format(writing->arena, "%*sassert:%s%s", column, "", writing->newline,
                             list_line(writing, column + 2, item).data));
}

static void offer_beside_scalar(Writing *writing, const YamlPair *pair, Slice item) {
    const YamlNode *lone = &pair->value;
    if (lone->flags & NODE_IN_FLOW) {
        offer(writing, (Insert){lone->start, SLICE("[")}, lone->end,
              arena_format(writing->arena, ", %.*s]", SLICE_ARG(item)));
        return;
    }
    size_t colon_end = skip_back_blanks(writing->source, lone->start);
    int column = column_of(writing->source, pair->key.start) + 2;
    Insert opening = {colon_end,
                      arena_format(writing->arena, "%s%*s-", writing->newline, column, "")};
    if (colon_end < line_start(writing->source, lone->start)) {
        opening = (Insert){lone->start, SLICE("- ")};
        column = column_of(writing->source, lone->start);
    }
    offer_lines(writing, opening, lone->end, list_line(writing, column, item));
}

static void offer_item(Writing *writing, const YamlNode *step, Slice item) {
    const YamlPair *pair = yaml_node_find_pair(step, SLICE("assert"));
    const YamlNode *list = pair ? &pair->value : NULL;
    if (!list)
        offer_new_list(writing, step, item);
    else if (list->kind != NODE_LIST)
        offer_beside_scalar(writing, pair, item);
    else if (list->flags & NODE_FLOW)
        offer_in_flow(writing, list, list->len ? &list->items[list->len - 1] : NULL, item);
    else
        offer_lines(writing, (Insert){0}, list->end,
                    list_line(writing, dash_column(writing->source, list), item));
}

static Slice in_single_quotes(Slice text, Arena *arena) {
    Buffer quoted = {0};
    for (Slice rest = text; rest.data;) {
        buffer_append_text(&quoted, quoted.len == 0 ? "'" : "''");
        buffer_append(&quoted, slice_split(&rest, '\''));
    }
    buffer_append_byte(&quoted, '\'');
    return buffer_finish(&quoted, arena);
}

// The plainest first.
static Insertions insertion_list(Slice source, const YamlNode *step, Slice assertion,
                                 Arena *arena) {
    Writing writing = {source, slice_contains(source, SLICE("\r\n")) ? "\r\n" : "\n", arena, {0}};
    if (!is_like_json(source, step)) {
        offer_item(&writing, step, assertion);
        offer_item(&writing, step, in_single_quotes(assertion, arena));
    }
    Buffer quoted = {0};
    json_write_string(&quoted, assertion);
    offer_item(&writing, step, buffer_finish(&quoted, arena));
    return writing.found;
}

// An alias has no node of its own, so the step is told from its other uses by the way to it.
typedef struct {
    const AssertionTarget *target;
    enum { AT_ROOT, AT_TASKS, AT_TASK, AT_STEPS, AT_STEP, ELSEWHERE } place;
} EditPath;

static const EditPath elsewhere = {.place = ELSEWHERE};

static bool is_text(const YamlNode *node, Slice text) {
    return node && node->kind == NODE_SCALAR && !(node->flags & NODE_TAGGED) &&
           slice_equal(yaml_node_text(node), text);
}

static bool reads_alike(const YamlNode *old, const YamlNode *new, EditPath path);

static bool has_one_more(const YamlNode *old, const YamlNode *new, Slice assertion) {
    uint32_t count = !old ? 0 : old->kind == NODE_LIST ? old->len : 1;
    if (!new || new->kind != NODE_LIST || new->len != count + 1)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!reads_alike(old->kind == NODE_LIST ? &old->items[i] : old, &new->items[i], elsewhere))
            return false;
    return is_text(&new->items[count], assertion);
}

static bool step_reads_alike(const YamlNode *old, const YamlNode *new, Slice assertion) {
    const YamlNode *list = yaml_node_find(old, SLICE("assert"));
    for (const YamlPair *pair = old->pairs; pair < old->pairs + old->len; pair++)
        if (&pair->value != list &&
            !reads_alike(&pair->value, yaml_node_find(new, yaml_node_text(&pair->key)), elsewhere))
            return false;
    return new->len ==
           old->len + !list &&has_one_more(list, yaml_node_find(new, SLICE("assert")), assertion);
}

static EditPath path_to_child(const YamlNode *parent, uint32_t index, EditPath path) {
    bool is_on_path = false;
    if (parent->kind == NODE_MAP)
        is_on_path =
            (path.place == AT_ROOT && is_text(&parent->pairs[index].key, SLICE("tasks"))) ||
            (path.place == AT_TASK && is_text(&parent->pairs[index].key, SLICE("steps")));
    else if (path.place == AT_TASKS)
        is_on_path =
            is_text(yaml_node_find(&parent->items[index], SLICE("name")), path.target->task);
    else
        is_on_path = path.place == AT_STEPS && index == path.target->step;
    path.place = is_on_path ? path.place + 1 : ELSEWHERE;
    return path;
}

static bool reads_alike(const YamlNode *old, const YamlNode *new, EditPath path) {
    if (!new || old->kind != new->kind)
        return false;
    if (path.place == AT_STEP)
        return old->kind == NODE_MAP && step_reads_alike(old, new, path.target->assertion);
    if (old->kind == NODE_SCALAR)
        return slice_equal(yaml_node_text(old), yaml_node_text(new));
    bool alike = old->len == new->len;
    for (uint32_t i = 0; alike && i < old->len; i++) {
        EditPath next = path_to_child(old, i, path);
        alike = old->kind == NODE_LIST
                    ? reads_alike(&old->items[i], &new->items[i], next)
                    : reads_alike(&old->pairs[i].key, &new->pairs[i].key, elsewhere) &&
                          reads_alike(&old->pairs[i].value, &new->pairs[i].value, next);
    }
    return alike;
}

// Whether the one difference between the roots is that assertion, last in that step.
static bool edit_check_passes(const YamlNode *old, const YamlNode *new,
                              const AssertionTarget *target) {
    return reads_alike(old, new, (EditPath){target, AT_ROOT});
}

typedef struct {
    const AssertionTarget *target;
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

static const YamlNode *find_step(const YamlNode *root, const AssertionTarget *target,
                                 bool *is_shared) {
    const YamlNode *tasks = yaml_node_find(root, SLICE("tasks"));
    for (uint32_t i = 0; tasks && tasks->kind == NODE_LIST && i < tasks->len; i++) {
        const YamlNode *name = yaml_node_find(&tasks->items[i], SLICE("name"));
        const YamlNode *steps = yaml_node_find(&tasks->items[i], SLICE("steps"));
        if (!name || name->kind != NODE_SCALAR ||
            !slice_equal(yaml_node_text(name), target->task) || !steps ||
            steps->kind != NODE_LIST || target->step >= steps->len)
            continue;
        const YamlNode *step = &steps->items[target->step];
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
                    edit_check_passes(&editing->document.root, &edited.root, editing->target);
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
    const YamlNode *step = find_step(&editing->document.root, editing->target, &editing->is_shared);
    if (!step)
        return error_set(error, arena, "the file has no such step");
    if (has_assertion(yaml_node_find(step, SLICE("assert")), editing->target->assertion))
        return error_set(error, arena, "the step has this assertion already");
    Insertions ways =
        insertion_list(editing->document.source, step, editing->target->assertion, arena);
    bool is_made = false;
    for (size_t i = 0; i < ways.count && !is_made; i++)
        is_made = try_insertion(editing, ways.items[i], arena, edit);
    VECTOR_FREE(&ways);
    return is_made ||
           error_set(error, arena, "%s",
                     editing->is_shared ? "this step's assertions are shared by an alias"
                                        : "no line can be added to this step as it is written");
}

bool edit_add_assertion(Slice bytes, const AssertionTarget *target, Arena *arena,
                        AssertionEdit *edit, Error *error) {
    Editing editing = {.target = target};
    return saved_text_decode(bytes, arena, &editing.text, error) &&
           edit_text(&editing, arena, edit, error) &&
           (saved_text_encode(edit->bytes, bytes, arena, &edit->bytes) ||
            error_set(error, arena, "the assertion is not valid Unicode"));
}
