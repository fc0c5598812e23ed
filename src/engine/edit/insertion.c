#include "edit/insertion.h"

#include "value/json.h"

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

Insertions insertion_list(Slice source, const YamlNode *step, Slice assertion, Arena *arena) {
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
