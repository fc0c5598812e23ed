// A JSON value as a folding tree. A node is made when it is first visited.
#pragma once

#include "base/table.h"
#include "tui/body/json_text.h"
#include "tui/body/rows.h"
#include "value/path.h"
#include "value/value.h"

enum { TREE_INDENT = 2, TREE_FOLD_MARK = 2 };
// More than a row can show.
enum { TREE_START_SIZE = 2048 };

struct TreeNode {
    const Value *value;
    TreeNode *parent;
    TreeNode *older; // the node that was made before it
    Slice name;      // that decides whether it is a secret
    Path step;       // from the parent; `index` is set for a member too
    int depth;       // 0 for the root
    bool is_open;
    Slice start; // of a scalar, as tree_scalar_start last made it
    Slice label; // as tree_label last made it
    uint64_t secrecy, label_secrecy;
    struct TreeText *text;
};

// A position's offset is 0 on a node's own row. An open scalar has its text on the rows below that,
// whose offsets are those in the text plus one. A root with children has no row.
typedef struct {
    Rows rows;
    const ViewSettings *settings;
    Value value;
    TreeNode *root, *newest;
    int open_depth; // nodes above it start unfolded
    Table nodes;    // by the address of their value
    Buffer missing; // a query that is nowhere in it, and so is none that starts with it
    uint64_t missing_secrecy;
    Arena arena;
} Tree;

static inline bool tree_is_container(const Value *value) {
    return value->kind == VALUE_LIST || value->kind == VALUE_OBJECT;
}

static inline size_t tree_child_count(const Value *value) {
    return tree_is_container(value) ? value->len : 0;
}

static inline const Value *tree_child_value(const Value *value, size_t index) {
    return value->kind == VALUE_LIST ? &value->items[index] : &value->members[index].value;
}

// `data` is NULL in a list.
static inline Slice tree_child_key(const Value *value, size_t index) {
    return value->kind == VALUE_LIST ? (Slice){0} : value->members[index].key;
}

static inline const Path *tree_path(const TreeNode *node) {
    return node->parent ? &node->step : NULL;
}

TreeNode *tree_child(Tree *tree, TreeNode *parent, size_t index);

Position tree_edge(Rows *rows, SearchDirection direction);

// Whether it has children, or is a scalar that is unfolded, has lines or is too long for its row.
bool tree_can_fold(Tree *tree, TreeNode *node);
// Folds, unfolds or moves in a viewport on the tree, and returns whether the action does.
bool tree_act(Tree *tree, Viewport *viewport, Action action);
// Folds the node, or else goes to its parent.
Position tree_fold(Position position);
// Unfolds the node, or else goes to the first row within it.
Position tree_unfold(Tree *tree, Position position);
// Unfolds all that holds the node.
void tree_reveal(TreeNode *node);
// The row of the value at a path, or of the last one on the way there that exists, revealed.
Position tree_go_to(Tree *tree, const Path *path);

// The name that decides whether a part of a value is a secret.
Slice tree_child_name(Slice name, const Value *value, size_t index);

// Its key, scrubbed.
Slice tree_label(Tree *tree, TreeNode *node);

// A scalar as scrubbed JSON: its start, and all of it wrapped to the room below its key.
Slice tree_scalar_start(Tree *tree, TreeNode *node);
Rows *tree_scalar_rows(Tree *tree, TreeNode *node);

// It borrows the value's parts and the settings, and is freed as its `rows`.
// `name` is the key that the value stands under, if any.
Tree *tree_new(const ViewSettings *settings, Value value, Slice name);

// Finds text in the keys and values of a tree, folded or not, as they are shown.
// As RowsType's `find`. It unfolds the way to the match.
bool tree_search(Tree *tree, Position *position, Slice query, SearchDirection direction);
// The same for the very last match, which may be folded away below the last row.
bool tree_search_last(Tree *tree, Position *position, Slice query);
