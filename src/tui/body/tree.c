#include "tui/body/tree.h"

#include "expr/trace.h"
#include "tui/body/text_rows.h"
#include "value/json.h"

#include <limits.h>
#include <stdio.h>

// At first, as many whole levels are unfolded as stay within this many rows.
enum { FIRST_ROWS = 100 };

typedef struct TreeText {
    ViewSettings settings;
    Buffer source;
    Rows *rows;
} TreeText;

// The rows of so many levels, counted only until they pass `max`.
static size_t count_rows(const Value *value, int levels, size_t max) {
    size_t count = tree_child_count(value), children = count;
    for (size_t i = 0; levels > 1 && i < children && count <= max; i++)
        count += count_rows(tree_child_value(value, i), levels - 1, max - count);
    return count;
}

static int first_open_depth(const Value *value) {
    int depth = 1;
    // A level of one row hides nothing by unfolding, however much is in it.
    while (depth < FIRST_ROWS && (count_rows(value, depth + 1, FIRST_ROWS) <= FIRST_ROWS ||
                                  count_rows(value, depth, FIRST_ROWS) == (size_t)depth))
        depth++;
    return depth;
}

Slice tree_child_name(Slice name, const Value *value, size_t index) {
    Slice key = tree_child_key(value, index);
    return preview_key(*tree_child_value(value, index),
                       key.data ? secret_name_below(name, key) : name);
}

TreeNode *tree_child(Tree *tree, TreeNode *parent, size_t index) {
    const Value *value = tree_child_value(parent->value, index);
    TableSlot *slot = table_find(&tree->nodes, (Slice){(const char *)&value, sizeof value});
    if (slot)
        return slot->pointer;
    TreeNode *node = ARENA_NEW(&tree->arena, TreeNode);
    *node = (TreeNode){
        .value = value,
        .parent = parent,
        .older = tree->newest,
        .name = tree_child_name(parent->name, parent->value, index),
        .step = {tree_path(parent), tree_child_key(parent->value, index), index},
        .depth = parent->depth + 1,
        .is_open = parent->depth + 1 < tree->open_depth && tree_child_count(value) > 0,
    };
    tree->newest = node;
    table_add(&tree->nodes, (Slice){(const char *)&node->value, sizeof value})->pointer = node;
    return node;
}

// The columns before a node's fold mark, and those of its key or index after that.
static int tree_indent(const Tree *tree, const TreeNode *node) {
    int levels = node->depth ? node->depth - 1 : 0;
    return smaller(levels, tree->settings->width / 2 / TREE_INDENT) * TREE_INDENT;
}

static int room_after_mark(const Tree *tree, const TreeNode *node) {
    return tree->settings->width - tree_indent(tree, node) - TREE_FOLD_MARK;
}

Slice tree_label(Tree *tree, TreeNode *node) {
    if (node->label_secrecy != secrets_version_of(tree->settings)) {
        Buffer label = {0};
        scrubber_write_text(tree->settings->scrubber, &label, node->step.key);
        if (!slice_equal(buffer_slice(&label), node->label))
            node->label = arena_copy(&tree->arena, buffer_slice(&label));
        node->label_secrecy = secrets_version_of(tree->settings);
        buffer_free(&label);
    }
    return node->label;
}

static int tree_label_width(Tree *tree, TreeNode *node) {
    if (!node->parent)
        return 0;
    int most = room_after_mark(tree, node) * 2 / 3;
    int width = node->step.key.data ? cell_width(tree_label(tree, node), most)
                                    : snprintf(NULL, 0, "%zu", node->step.index);
    return smaller(width, most);
}

Slice tree_scalar_start(Tree *tree, TreeNode *node) {
    if (node->secrecy != secrets_version_of(tree->settings)) {
        Buffer start = {0};
        json_secret_write(tree->settings->scrubber, &start, node->name, *node->value,
                          TREE_START_SIZE);
        if (!slice_equal(buffer_slice(&start), node->start))
            node->start = arena_copy(&tree->arena, buffer_slice(&start));
        node->secrecy = secrets_version_of(tree->settings);
        buffer_free(&start);
    }
    return node->start;
}

static void free_text(void *resource) {
    TreeText *text = resource;
    text->rows->type->free(text->rows);
    buffer_free(&text->source);
}

Rows *tree_scalar_rows(Tree *tree, TreeNode *node) {
    if (!node->text) {
        TreeText *text = node->text = ARENA_NEW(&tree->arena, TreeText);
        json_write(&text->source, *node->value);
        const TypedBody body = {.bytes = buffer_slice(&text->source), .key = node->name};
        text->rows =
            text_rows_new(&text->settings, body, TEXT_SCALAR, role_of_scalar(node->value->kind));
        arena_on_release(&tree->arena, free_text, text);
    }
    int room = room_after_mark(tree, node) - TREE_INDENT;
    node->text->settings = (ViewSettings){tree->settings->scrubber, room > 1 ? room : 1};
    return node->text->rows;
}

bool tree_can_fold(Tree *tree, TreeNode *node) {
    if (tree_is_container(node->value))
        return node->value->len > 0;
    if (node->is_open)
        return true;
    int label = node->parent ? tree_label_width(tree, node) + (int)strlen(": ") : 0;
    int room = room_after_mark(tree, node) - label;
    Slice start = tree_scalar_start(tree, node);
    return start.len >= TREE_START_SIZE || cell_width(start, room) > room ||
           (slice_contains(start, SLICE("\\n")) &&
            slice_contains(slice_trim(value_text(*node->value)), SLICE("\n")));
}

static bool has_row(const TreeNode *node) {
    return node->parent || tree_child_count(node->value) == 0;
}

static Position first_within(Tree *tree, TreeNode *node) {
    return tree_is_container(node->value) ? (Position){tree_child(tree, node, 0), 0}
                                          : (Position){node, 1};
}

// The node's own row, while it is folded.
static Position last_within(Tree *tree, TreeNode *node) {
    while (node->is_open && tree_is_container(node->value))
        node = tree_child(tree, node, node->value->len - 1);
    if (!node->is_open)
        return (Position){node, 0};
    Rows *text = tree_scalar_rows(tree, node);
    return (Position){node, text->type->edge(text, SEARCH_BACK).offset + 1};
}

Position tree_edge(Rows *rows, SearchDirection direction) {
    Tree *tree = (Tree *)rows;
    if (direction == SEARCH_BACK)
        return last_within(tree, tree->root);
    return has_row(tree->root) ? (Position){tree->root, 0} : first_within(tree, tree->root);
}

static Position tree_settle(Rows *rows, Position position) {
    Tree *tree = (Tree *)rows;
    if (position.offset == 0)
        return position;
    Rows *text = tree_scalar_rows(tree, position.node);
    return (Position){position.node,
                      text->type->settle(text, (Position){.offset = position.offset - 1}).offset +
                          1};
}

static bool step_in_text(Tree *tree, Position *position, SearchDirection direction) {
    Rows *text = tree_scalar_rows(tree, position->node);
    Position inner = {.offset = position->offset - 1};
    bool moved = text->type->step(text, &inner, direction);
    position->offset = inner.offset + 1;
    return moved;
}

static bool step_down(Tree *tree, Position *position) {
    if (position->offset == 0 && position->node->is_open) {
        *position = first_within(tree, position->node);
        return true;
    }
    for (TreeNode *node = position->node; node->parent; node = node->parent) {
        if (node->step.index + 1 < node->parent->value->len) {
            *position = (Position){tree_child(tree, node->parent, node->step.index + 1), 0};
            return true;
        }
    }
    return false;
}

static bool step_up(Tree *tree, Position *position) {
    TreeNode *node = position->node;
    if (position->offset)
        position->offset = 0;
    else if (node->step.index > 0)
        *position = last_within(tree, tree_child(tree, node->parent, node->step.index - 1));
    else if (node->depth > 1)
        position->node = node->parent;
    else
        return false;
    return true;
}

static bool tree_step(Rows *rows, Position *position, SearchDirection direction) {
    Tree *tree = (Tree *)rows;
    if (position->offset && step_in_text(tree, position, direction))
        return true;
    return direction == SEARCH_BACK ? step_up(tree, position) : step_down(tree, position);
}

Position tree_fold(Position position) {
    TreeNode *node = position.node;
    if (!node->is_open && node->depth > 1)
        return (Position){node->parent, 0};
    node->is_open = false;
    return (Position){node, 0};
}

Position tree_unfold(Tree *tree, Position position) {
    if (position.node->is_open)
        return position.offset ? position : first_within(tree, position.node);
    position.node->is_open = tree_can_fold(tree, position.node);
    return position;
}

// Returns the row that then holds the position.
static Position fold_all(Tree *tree, Position position) {
    tree->open_depth = 1;
    for (TreeNode *node = tree->newest; node; node = node->older)
        node->is_open = !has_row(node);
    while (position.node->depth > 1)
        position.node = position.node->parent;
    return (Position){position.node, 0};
}

// Long strings stay as they are.
static void unfold_all(Tree *tree) {
    tree->open_depth = INT_MAX;
    for (TreeNode *node = tree->newest; node; node = node->older)
        node->is_open |= tree_child_count(node->value) > 0;
}

// Scrolls up for the rows within the cursor's node, as far as that stays in the window.
static void show_inside(Viewport *viewport) {
    const TreeNode *node = viewport->cursor.node;
    Position position = viewport->cursor;
    int row = viewport->height - 1;
    while (row > 0 && viewport_walk(viewport, &position, 1) &&
           (position.node == node || position.node->depth > node->depth))
        row--;
    if (row >= 0 && row < viewport->cursor_row)
        viewport->cursor_row = row;
}

bool tree_act(Tree *tree, Viewport *viewport, Action action) {
    Position cursor = viewport->cursor;
    if (action == ACTION_LEFT || (action == ACTION_OPEN && cursor.node->is_open)) {
        // The window is placed while the rows that it shows are still there.
        viewport_jump(viewport, (Position){cursor.node, 0});
        viewport_jump(viewport, tree_fold(cursor));
    } else if (action == ACTION_RIGHT || action == ACTION_OPEN) {
        viewport_jump(viewport, tree_unfold(tree, cursor));
        if (viewport->cursor.node == cursor.node && !cursor.offset)
            show_inside(viewport);
        if (cursor.node->is_open && !tree_is_container(cursor.node->value))
            text_rows_read_ahead(tree_scalar_rows(tree, cursor.node));
    } else if (action == ACTION_FOLD_ALL) {
        viewport->cursor = fold_all(tree, cursor);
    } else if (action == ACTION_UNFOLD_ALL) {
        unfold_all(tree);
    } else {
        return viewport_act(viewport, action);
    }
    return true;
}

void tree_reveal(TreeNode *node) {
    while ((node = node->parent))
        node->is_open = true;
}

static size_t index_of_step(const Value *value, const Path *step) {
    if (value->kind == VALUE_LIST && !step->key.data)
        return step->index;
    const Member *member =
        value->kind == VALUE_OBJECT && step->key.data ? object_find(*value, step->key) : NULL;
    return member ? (size_t)(member - value->members) : SIZE_MAX;
}

// Moves `node` from the root along the path, and returns whether it came all the way.
static bool follow(Tree *tree, const Path *path, TreeNode **node) {
    if (!path)
        return true;
    if (!follow(tree, path->parent, node))
        return false;
    size_t index = index_of_step((*node)->value, path);
    if (index >= tree_child_count((*node)->value))
        return false;
    *node = tree_child(tree, *node, index);
    return true;
}

Position tree_go_to(Tree *tree, const Path *path) {
    TreeNode *node = tree->root;
    follow(tree, path, &node);
    tree_reveal(node);
    return has_row(node) ? (Position){node, 0} : tree_edge(&tree->rows, SEARCH_ON);
}

enum { PREVIEW_WIDTH = 60 };

static void draw_count(Pen *pen, const Value *value) {
    const char *brackets = value->kind == VALUE_LIST ? "[]" : "{}";
    if (value->len)
        pen_format(pen, ROLE_MUTED, "%c%u%c", brackets[0], value->len, brackets[1]);
    else
        pen_words(pen, ROLE_LITERAL, brackets);
}

static void write_preview_item(Tree *tree, Buffer *out, TreeNode *node) {
    if (node->step.key.data) {
        buffer_append(out, slice_take(tree_label(tree, node), TREE_START_SIZE));
        buffer_append_text(out, ": ");
    }
    if (tree_is_container(node->value))
        buffer_format(out, node->value->kind == VALUE_LIST ? "[%s]" : "{%s}",
                      node->value->len ? "…" : "");
    else
        buffer_append(out, tree_scalar_start(tree, node));
}

static void draw_preview(Tree *tree, TreeNode *node, Pen *pen) {
    int width = pen_room(pen) < PREVIEW_WIDTH ? pen_room(pen) : PREVIEW_WIDTH;
    Buffer preview = {0};
    for (size_t i = 0; i < node->value->len && cell_width(buffer_slice(&preview), width) <= width;
         i++) {
        buffer_append_text(&preview, i ? ", " : "  ");
        write_preview_item(tree, &preview, tree_child(tree, node, i));
    }
    Pen column = pen_column(pen, width);
    pen_text(&column, ROLE_MUTED, buffer_slice(&preview));
    pen->x = column.x;
    buffer_free(&preview);
}

static void draw_label(Tree *tree, TreeNode *node, Pen *pen) {
    Pen label = pen_column(pen, tree_label_width(tree, node));
    if (node->step.key.data)
        pen_text(&label, ROLE_KEY, tree_label(tree, node));
    else
        pen_format(&label, ROLE_MUTED, "%zu", node->step.index);
    pen_words(pen, ROLE_MUTED, tree_child_count(node->value) ? "  " : ": ");
}

static void draw_own_row(Tree *tree, TreeNode *node, Pen *pen) {
    Pen mark = pen_column(pen, TREE_FOLD_MARK);
    if (tree_can_fold(tree, node))
        pen_words(&mark, ROLE_MUTED, node->is_open ? cell_symbol("▾", "-") : cell_symbol("▸", "+"));
    if (node->parent)
        draw_label(tree, node, pen);
    if (!tree_is_container(node->value)) {
        if (!node->is_open)
            pen_text(pen, role_of_scalar(node->value->kind), tree_scalar_start(tree, node));
        return;
    }
    if (!node->is_open || node->value->kind == VALUE_LIST)
        draw_count(pen, node->value);
    if (!node->is_open)
        draw_preview(tree, node, pen);
}

static void draw(Rows *rows, Position position, Pen *pen) {
    Tree *tree = (Tree *)rows;
    pen_skip(pen, tree_indent(tree, position.node));
    if (position.offset == 0) {
        draw_own_row(tree, position.node, pen);
        return;
    }
    Rows *text = tree_scalar_rows(tree, position.node);
    pen_skip(pen, TREE_FOLD_MARK + TREE_INDENT);
    text->type->draw(text, (Position){.offset = position.offset - 1}, pen);
}

static bool find(Rows *rows, Position *position, Slice query, SearchDirection direction) {
    return tree_search((Tree *)rows, position, query, direction);
}

static void free_rows(Rows *rows) {
    table_free(&((Tree *)rows)->nodes);
    buffer_free(&((Tree *)rows)->missing);
    arena_free(&((Tree *)rows)->arena);
    free(rows);
}

Tree *tree_new(const ViewSettings *settings, Value value, Slice name) {
    static const RowsType type = {tree_edge, tree_settle, tree_step, find, draw, free_rows};
    Tree *tree = MEMORY_NEW(Tree);
    *tree = (Tree){{&type}, settings, value, .open_depth = first_open_depth(&value)};
    tree->root = tree->newest = ARENA_NEW(&tree->arena, TreeNode);
    *tree->root = (TreeNode){.value = &tree->value,
                             .name = preview_key(value, name),
                             .is_open = tree_child_count(&value) > 0};
    return tree;
}
