#include "tui/body/tree.h"

#include "tui/body/json_secret.h"
#include "tui/body/text_rows.h"
#include "value/json.h"
#include "value/value.h"

#include <stdio.h>

// At first, as many whole levels are unfolded as stay within this many rows.
enum { FIRST_ROWS = 100 };

typedef struct TreeText {
    Lens lens;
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
    while (depth < FIRST_ROWS && count_rows(value, depth + 1, FIRST_ROWS) <= FIRST_ROWS)
        depth++;
    return depth;
}

void tree_init(Tree *tree, const Lens *lens, Value value) {
    *tree = (Tree){.lens = lens, .value = value, .open_depth = first_open_depth(&value)};
    tree->root = ARENA_NEW(&tree->arena, TreeNode);
    *tree->root = (TreeNode){.value = &tree->value, .is_open = tree_child_count(&value) > 0};
}

void tree_free(Tree *tree) {
    table_free(&tree->nodes);
    arena_free(&tree->arena);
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
        .step = {tree_path(parent), tree_child_key(parent->value, index), index},
        .depth = parent->depth + 1,
        .is_open = parent->depth + 1 < tree->open_depth && tree_child_count(value) > 0,
    };
    table_add(&tree->nodes, (Slice){(const char *)&node->value, sizeof value})->pointer = node;
    return node;
}

static int at_most(int amount, int most) {
    return amount < most ? amount : most;
}

int tree_indent(const Tree *tree, const TreeNode *node) {
    int levels = node->depth ? node->depth - 1 : 0;
    return at_most(levels, tree->lens->width / 2 / TREE_INDENT) * TREE_INDENT;
}

static int room_after_mark(const Tree *tree, const TreeNode *node) {
    return tree->lens->width - tree_indent(tree, node) - TREE_FOLD_MARK;
}

Slice tree_label(Tree *tree, TreeNode *node) {
    if (node->label_secrecy != lens_secrecy(tree->lens)) {
        Buffer label = {0};
        scrubber_write_text(tree->lens->scrubber, &label, node->step.key);
        if (!slice_equal(buffer_slice(&label), node->label))
            node->label = arena_copy(&tree->arena, buffer_slice(&label));
        node->label_secrecy = lens_secrecy(tree->lens);
        buffer_free(&label);
    }
    return node->label;
}

int tree_label_width(Tree *tree, TreeNode *node) {
    if (!node->parent)
        return 0;
    int most = room_after_mark(tree, node) * 2 / 3;
    int width = node->step.key.data ? cell_width(tree_label(tree, node), most)
                                    : snprintf(NULL, 0, "%zu", node->step.index);
    return at_most(width, most);
}

Slice tree_scalar_start(Tree *tree, TreeNode *node) {
    if (node->secrecy != lens_secrecy(tree->lens)) {
        Buffer start = {0};
        json_secret_write(tree->lens->scrubber, &start, secret_name_at(tree_path(node)),
                          *node->value, TREE_START_SIZE);
        if (!slice_equal(buffer_slice(&start), node->start))
            node->start = arena_copy(&tree->arena, buffer_slice(&start));
        node->secrecy = lens_secrecy(tree->lens);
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
        const TypedBody body = {.bytes = buffer_slice(&text->source),
                                .key = secret_name_at(tree_path(node))};
        text->rows = text_rows_new(&text->lens, body, role_of_scalar(node->value->kind));
        arena_on_release(&tree->arena, free_text, text);
    }
    int room = room_after_mark(tree, node) - TREE_INDENT;
    node->text->lens = (Lens){tree->lens->scrubber, room > 1 ? room : 1};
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
    return start.len >= TREE_START_SIZE || cell_width(start, room) > room;
}

static bool has_row(const TreeNode *node) {
    return node->parent || tree_child_count(node->value) == 0;
}

static Spot first_within(Tree *tree, TreeNode *node) {
    return tree_is_container(node->value) ? (Spot){tree_child(tree, node, 0), 0} : (Spot){node, 1};
}

// The node's own row, while it is folded.
static Spot last_within(Tree *tree, TreeNode *node) {
    while (node->is_open && tree_is_container(node->value))
        node = tree_child(tree, node, node->value->len - 1);
    if (!node->is_open)
        return (Spot){node, 0};
    Rows *text = tree_scalar_rows(tree, node);
    return (Spot){node, text->type->edge(text, SEARCH_BACK).offset + 1};
}

Spot tree_edge(Tree *tree, SearchDirection direction) {
    if (direction == SEARCH_BACK)
        return last_within(tree, tree->root);
    return has_row(tree->root) ? (Spot){tree->root, 0} : first_within(tree, tree->root);
}

Spot tree_settle(Tree *tree, Spot spot) {
    if (spot.offset == 0)
        return spot;
    Rows *text = tree_scalar_rows(tree, spot.node);
    return (Spot){spot.node,
                  text->type->settle(text, (Spot){.offset = spot.offset - 1}).offset + 1};
}

static bool step_in_text(Tree *tree, Spot *spot, SearchDirection direction) {
    Rows *text = tree_scalar_rows(tree, spot->node);
    Spot inner = {.offset = spot->offset - 1};
    bool moved = text->type->step(text, &inner, direction);
    spot->offset = inner.offset + 1;
    return moved;
}

static bool step_down(Tree *tree, Spot *spot) {
    if (spot->offset == 0 && spot->node->is_open) {
        *spot = first_within(tree, spot->node);
        return true;
    }
    for (TreeNode *node = spot->node; node->parent; node = node->parent) {
        if (node->step.index + 1 < node->parent->value->len) {
            *spot = (Spot){tree_child(tree, node->parent, node->step.index + 1), 0};
            return true;
        }
    }
    return false;
}

static bool step_up(Tree *tree, Spot *spot) {
    TreeNode *node = spot->node;
    if (spot->offset)
        spot->offset = 0;
    else if (node->step.index > 0)
        *spot = last_within(tree, tree_child(tree, node->parent, node->step.index - 1));
    else if (node->depth > 1)
        spot->node = node->parent;
    else
        return false;
    return true;
}

bool tree_step(Tree *tree, Spot *spot, SearchDirection direction) {
    if (spot->offset && step_in_text(tree, spot, direction))
        return true;
    return direction == SEARCH_BACK ? step_up(tree, spot) : step_down(tree, spot);
}

Spot tree_fold(Spot spot) {
    TreeNode *node = spot.node;
    if (!node->is_open && node->depth > 1)
        return (Spot){node->parent, 0};
    node->is_open = false;
    return (Spot){node, 0};
}

Spot tree_unfold(Tree *tree, Spot spot) {
    if (spot.node->is_open)
        return spot.offset ? spot : first_within(tree, spot.node);
    spot.node->is_open = tree_can_fold(tree, spot.node);
    return spot;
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

Spot tree_go_to(Tree *tree, const Path *path) {
    TreeNode *node = tree->root;
    follow(tree, path, &node);
    tree_reveal(node);
    return has_row(node) ? (Spot){node, 0} : tree_edge(tree, SEARCH_ON);
}
