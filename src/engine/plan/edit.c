#include "plan/edit.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "value/json.h"
#include "value/yaml_node.h"

// The ways in which a change could be written. They follow the style of the text around it. Not
// each one is sure to parse as meant.
typedef struct {
    size_t offset; // in the document's source
    Slice text;
} Insert;

// `opening` comes first in the text, and is empty unless a lone assertion becomes a list.
typedef struct {
    Insert opening, addition;
    size_t removed; // bytes, from the addition's offset on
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
    VECTOR_PUSH(&writing->found, (Insertion){opening, {offset, text}, 0});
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

// Each line at the column, with the file's line ends, and none after the last.
static Slice indented(const Writing *writing, int column, Slice lines) {
    Buffer out = {0};
    while (lines.len) {
        Slice line = slice_split(&lines, '\n');
        buffer_append_repeated(&out, ' ', line.len ? (size_t)column : 0);
        buffer_append(&out, line);
        buffer_append_text(&out, lines.len ? writing->newline : "");
    }
    return buffer_finish(&out, writing->arena);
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

static bool is_like_json(Slice source, const YamlNode *map) {
    return map->flags & NODE_FLOW && source.data[map->pairs[0].key.start] == '"';
}

// One more element of the list, or entry of the map, that stands under a key.
typedef struct {
    const char *key;
    bool is_element;
    Slice block, flow; // its text in each style; the first has an element's dash
} Addition;

static void offer_new_key(Writing *writing, const YamlNode *map, Addition addition) {
    Arena *arena = writing->arena;
    if (map->flags & NODE_FLOW) {
        const char *quote = is_like_json(writing->source, map) ? "\"" : "";
        offer_in_flow(writing, map, &map->pairs[map->len - 1].value,
                      arena_format(arena,
                                   addition.is_element ? "%s%s%s: [%.*s]" : "%s%s%s: { %.*s }",
                                   quote, addition.key, quote, SLICE_ARG(addition.flow)));
        return;
    }
    int column = key_column(writing->source, map);
    Slice lines = arena_format(arena, "%*s%s:%s%s", column, "", addition.key, writing->newline,
                               indented(writing, column + 2, addition.block).data);
    const YamlPair *tasks = yaml_node_find_pair(map, SLICE("tasks"));
    if (tasks)
        offer(writing, (Insert){0}, line_start(writing->source, tasks->key.start),
              arena_format(arena, "%s%s", lines.data, writing->newline));
    offer_lines(writing, (Insert){0}, map->end, lines);
}

static void offer_beside_scalar(Writing *writing, const YamlPair *pair, Addition addition) {
    const YamlNode *lone = &pair->value;
    if (lone->flags & NODE_IN_FLOW) {
        offer(writing, (Insert){lone->start, SLICE("[")}, lone->end,
              arena_format(writing->arena, ", %.*s]", SLICE_ARG(addition.flow)));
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
    offer_lines(writing, opening, lone->end, indented(writing, column, addition.block));
}

static const YamlNode *last_child(const YamlNode *node) {
    return !node->len                ? NULL
           : node->kind == NODE_LIST ? &node->items[node->len - 1]
                                     : &node->pairs[node->len - 1].value;
}

static void offer_addition(Writing *writing, const YamlNode *map, Addition addition) {
    Slice source = writing->source;
    const YamlPair *pair = yaml_node_find_pair(map, slice_of(addition.key));
    const YamlNode *old = pair ? &pair->value : NULL;
    if (!old)
        offer_new_key(writing, map, addition);
    else if (yaml_node_type(old) == VALUE_NIL)
        offer_lines(writing, (Insert){0}, pair->key.end,
                    indented(writing, column_of(source, pair->key.start) + 2, addition.block));
    else if (old->kind == NODE_SCALAR)
        offer_beside_scalar(writing, pair, addition);
    else if (old->flags & NODE_FLOW)
        offer_in_flow(writing, old, last_child(old), addition.flow);
    else
        offer_lines(
            writing, (Insert){0}, old->end,
            indented(writing,
                     old->kind == NODE_LIST ? dash_column(source, old) : key_column(source, old),
                     addition.block));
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

static Slice in_double_quotes(Slice text, Arena *arena) {
    Buffer quoted = {0};
    json_write_string(&quoted, text);
    return buffer_finish(&quoted, arena);
}

// The tree that the new text must parse to.

enum { DEEPEST_CHANGE = 7 };

// From the root down. An alias has no node of its own, so only the way to a node tells it from its
// other uses.
typedef struct {
    const YamlNode *nodes[DEEPEST_CHANGE];
    size_t count;
} NodePath;

static const YamlNode *descend(NodePath *path, const YamlNode *child) {
    return path->nodes[path->count++] = child;
}

static YamlNode scalar_of(Slice text) {
    return (YamlNode){.kind = NODE_SCALAR, .len = (uint32_t)text.len, .text = text.data};
}

// The root, with `node` in place of the path's last.
static YamlNode tree_with(NodePath path, YamlNode node, Arena *arena) {
    for (size_t depth = path.count - 1; depth > 0; depth--) {
        const YamlNode *old = path.nodes[depth];
        YamlNode parent = *path.nodes[depth - 1];
        if (parent.kind == NODE_LIST) {
            YamlNode *items = ARENA_COPY_ARRAY(arena, parent.items, parent.len);
            items[old - parent.items] = node;
            parent.items = items;
        } else {
            YamlPair *pairs = ARENA_COPY_ARRAY(arena, parent.pairs, parent.len);
            pairs[CONTAINER_OF(old, YamlPair, value) - parent.pairs].value = node;
            parent.pairs = pairs;
        }
        node = parent;
    }
    return node;
}

// `old` may be NULL, or a lone element.
static YamlNode list_with(const YamlNode *old, YamlNode item, Arena *arena) {
    bool is_list = old && old->kind == NODE_LIST;
    uint32_t count = is_list ? old->len : old && yaml_node_type(old) != VALUE_NIL;
    YamlNode *items = ARENA_ARRAY(arena, YamlNode, count + 1);
    for (uint32_t i = 0; i < count; i++)
        items[i] = is_list ? old->items[i] : *old;
    items[count] = item;
    return (YamlNode){.kind = NODE_LIST, .len = count + 1, .items = items};
}

static YamlNode map_with(const YamlNode *old, Slice key, YamlNode value, Arena *arena) {
    uint32_t count = old && old->kind == NODE_MAP ? old->len : 0;
    YamlPair *pairs = ARENA_ARRAY(arena, YamlPair, count + 1);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = old->pairs[i];
    pairs[count] = (YamlPair){scalar_of(key), value};
    return (YamlNode){.kind = NODE_MAP, .len = count + 1, .pairs = pairs};
}

// The root, with one more child under `key` of the path's last: an entry if it has a name.
static YamlNode tree_with_child(NodePath path, const char *key, Slice name, YamlNode child,
                                Arena *arena) {
    const YamlNode *map = path.nodes[path.count - 1], *old = yaml_node_find(map, slice_of(key));
    YamlNode grown = name.len ? map_with(old, name, child, arena) : list_with(old, child, arena);
    if (old)
        descend(&path, old);
    return tree_with(path, old ? grown : map_with(map, slice_of(key), grown, arena), arena);
}

// The order of a map's keys does not count.
static bool reads_alike(const YamlNode *wanted, const YamlNode *got) {
    if (!got || wanted->kind != got->kind || wanted->len != got->len ||
        (wanted->flags ^ got->flags) & NODE_TAGGED)
        return false;
    if (wanted->kind == NODE_SCALAR)
        return slice_equal(yaml_node_text(wanted), yaml_node_text(got));
    bool alike = true;
    for (uint32_t i = 0; alike && i < wanted->len; i++) {
        if (wanted->kind == NODE_LIST) {
            alike = reads_alike(&wanted->items[i], &got->items[i]);
            continue;
        }
        const YamlPair *pair = &wanted->pairs[i];
        alike = reads_alike(&pair->value, reads_alike(&pair->key, &got->pairs[i].key)
                                              ? &got->pairs[i].value
                                          : pair->key.kind == NODE_SCALAR
                                              ? yaml_node_find(got, yaml_node_text(&pair->key))
                                              : NULL);
    }
    return alike;
}

typedef struct {
    Slice bytes, text; // the file as it is saved, and as UTF-8
    YamlDocument document;
    NodePath path;
    YamlNode wanted;
    Writing writing;
} Editing;

static bool parse(Slice text, Arena *arena, YamlDocument *document, Error *error) {
    *document = (YamlDocument){0};
    bool is_parsed = yaml_node_parse(text, arena, document, error);
    VECTOR_FREE(&document->faults);
    return is_parsed;
}

static const YamlNode *find_step(NodePath *path, const StepEdit *change) {
    const YamlNode *tasks = yaml_node_find(path->nodes[0], SLICE("tasks"));
    for (uint32_t i = 0; tasks && tasks->kind == NODE_LIST && i < tasks->len; i++) {
        const YamlNode *name = yaml_node_find(&tasks->items[i], SLICE("name"));
        const YamlNode *steps = yaml_node_find(&tasks->items[i], SLICE("steps"));
        if (!name || name->kind != NODE_SCALAR ||
            !slice_equal(yaml_node_text(name), change->task) || !steps ||
            steps->kind != NODE_LIST || change->step >= steps->len)
            continue;
        descend(path, tasks);
        descend(path, &tasks->items[i]);
        descend(path, steps);
        const YamlNode *step = descend(path, &steps->items[change->step]);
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

static void show_line(Slice text, size_t end, PlanEdit *edit) {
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
                          PlanEdit *edit) {
    size_t first = offset_in_text(editing, insertion.opening.offset);
    size_t second = offset_in_text(editing, insertion.addition.offset);
    Buffer text = {0};
    buffer_append(&text, slice_take(editing->text, first));
    buffer_append(&text, insertion.opening.text);
    buffer_append(&text, slice_skip(slice_take(editing->text, second), first));
    buffer_append(&text, insertion.addition.text);
    size_t end = text.len;
    buffer_append(
        &text, slice_skip(editing->text,
                          offset_in_text(editing, insertion.addition.offset + insertion.removed)));
    Arena scratch = {0};
    YamlDocument edited;
    Error ignored;
    bool is_right = parse(buffer_slice(&text), &scratch, &edited, &ignored) &&
                    reads_alike(&editing->wanted, &edited.root);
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

static bool begin(Editing *editing, Slice bytes, Arena *arena, Error *error) {
    *editing = (Editing){.bytes = bytes};
    if (!saved_text_decode(bytes, arena, &editing->text, error) ||
        !parse(editing->text, arena, &editing->document, error))
        return false;
    Slice source = editing->document.source;
    editing->writing =
        (Writing){source, slice_contains(source, SLICE("\r\n")) ? "\r\n" : "\n", arena, {0}};
    const YamlNode *root = descend(&editing->path, &editing->document.root);
    return (root->kind == NODE_MAP && root->len) ||
           error_set(error, arena, "the file is not a plan");
}

// Takes the first of the ways that reads as wanted.
static bool finish(Editing *editing, const char *refusal, PlanEdit *edit, Error *error) {
    Insertions *ways = &editing->writing.found;
    Arena *arena = editing->writing.arena;
    bool is_made = false;
    for (size_t i = 0; i < ways->count && !is_made; i++)
        is_made = try_insertion(editing, ways->items[i], arena, edit);
    VECTOR_FREE(ways);
    if (!is_made)
        return error_set(error, arena, "%s", refusal);
    return saved_text_encode(edit->bytes, editing->bytes, arena, &edit->bytes) ||
           error_set(error, arena, "the new text is not valid Unicode");
}

// False unless the step's own list, and not one nested in it, has the assertion.
static bool find_assertion(NodePath *path, const YamlNode *list, Slice assertion) {
    if (!list || !has_assertion(list, assertion))
        return false;
    descend(path, list);
    for (uint32_t i = 0; list->kind == NODE_LIST && i < list->len; i++)
        if (list->items[i].kind == NODE_SCALAR && has_assertion(&list->items[i], assertion))
            return descend(path, &list->items[i]) != NULL;
    return list->kind == NODE_SCALAR;
}

static void offer_spelling(Editing *editing, const StepEdit *change, Slice spelling) {
    Writing *writing = &editing->writing;
    Arena *arena = writing->arena;
    const YamlNode *node = editing->path.nodes[editing->path.count - 1];
    if (change->replaced.len) {
        size_t size = skip_back_blanks(writing->source, node->end) - node->start;
        VECTOR_PUSH(&writing->found,
                    (Insertion){.addition = {node->start, spelling}, .removed = size});
    } else if (change->result.len) {
        Slice name = is_like_json(writing->source, node) ? in_double_quotes(change->result, arena)
                                                         : change->result;
        Slice entry = arena_format(arena, "%.*s: %.*s", SLICE_ARG(name), SLICE_ARG(spelling));
        offer_addition(writing, node, (Addition){"results", false, entry, entry});
    } else {
        Slice item = arena_format(arena, "- %.*s", SLICE_ARG(spelling));
        offer_addition(writing, node, (Addition){"assert", true, item, spelling});
    }
}

static const char *refusal_of_step(const NodePath *path, const YamlNode *old, bool captures) {
    unsigned flags = old ? old->flags : 0;
    for (size_t depth = 1; depth < path->count; depth++)
        flags |= path->nodes[depth]->flags;
    return !(flags & NODE_SHARED) ? "no line can be added to this step as it is written"
           : captures             ? "this step's results are shared by an alias"
                                  : "this step's assertions are shared by an alias";
}

bool edit_step(Slice bytes, const StepEdit *change, Arena *arena, PlanEdit *edit, Error *error) {
    Editing editing;
    if (!begin(&editing, bytes, arena, error))
        return false;
    const YamlNode *step = find_step(&editing.path, change);
    if (!step)
        return error_set(error, arena, "the file has no such step");
    bool captures = change->result.len > 0;
    const char *key = captures ? "results" : "assert";
    const YamlNode *old = yaml_node_find(step, slice_of(key));
    if (captures && old && yaml_node_find(old, change->result))
        return error_set(error, arena, "the step has a result %.*s already",
                         SLICE_ARG(change->result));
    if (!captures && has_assertion(old, change->expression))
        return error_set(error, arena, "the step has this assertion already");
    if (change->replaced.len && !find_assertion(&editing.path, old, change->replaced))
        return error_set(error, arena, "the failed assertion is not in the step's own list");
    YamlNode scalar = scalar_of(change->expression);
    editing.wanted = change->replaced.len
                         ? tree_with(editing.path, scalar, arena)
                         : tree_with_child(editing.path, key, change->result, scalar, arena);
    // The plainest first.
    if (!is_like_json(editing.document.source, step)) {
        offer_spelling(&editing, change, change->expression);
        offer_spelling(&editing, change, in_single_quotes(change->expression, arena));
    }
    offer_spelling(&editing, change, in_double_quotes(change->expression, arena));
    return finish(&editing, refusal_of_step(&editing.path, old, captures), edit, error);
}

// `block` is a list of one element, or a map of one entry, and JSON stands for it in a flow.
static bool add_at_top(Slice bytes, const char *key, Slice block, Arena *arena, PlanEdit *edit,
                       Error *error) {
    Editing editing;
    YamlDocument added;
    Value value;
    if (!begin(&editing, bytes, arena, error) || !parse(block, arena, &added, error) ||
        !yaml_node_value(&added.root, arena, &value, error))
        return false;
    Buffer json = {0};
    json_write(&json, value);
    Slice whole = buffer_finish(&json, arena), flow = {whole.data + 1, whole.len - 2};
    bool is_element = added.root.kind == NODE_LIST;
    editing.wanted = tree_with_child(editing.path, key, value_child_key(value, 0),
                                     *last_child(&added.root), arena);
    offer_addition(&editing.writing, &editing.document.root,
                   (Addition){key, is_element, block, flow});
    return finish(&editing,
                  arena_format(arena, "nothing can be added to %s as it is written", key).data,
                  edit, error);
}

bool edit_add_task(Slice bytes, Slice task, Arena *arena, PlanEdit *edit, Error *error) {
    return add_at_top(bytes, "tasks", task, arena, edit, error);
}

bool edit_add_secret(Slice bytes, Slice name, Slice variable, Arena *arena, PlanEdit *edit,
                     Error *error) {
    Slice entry =
        arena_format(arena, "%.*s: { secretRef: %.*s }", SLICE_ARG(name), SLICE_ARG(variable));
    return add_at_top(bytes, "env", entry, arena, edit, error);
}
