// A JSON value as a folding tree. A node is made when it is first visited.
#pragma once

#include "base/table.h"
#include "tui/body/rows.h"
#include "value/path.h"

enum { TREE_INDENT = 2, TREE_FOLD_MARK = 2 };
// More than a row can show.
enum { TREE_START_SIZE = 2048 };

struct TreeNode {
    const Value *value;
    TreeNode *parent;
    Path step; // from the parent; `index` is set for a member too
    int depth; // 0 for the root
    bool is_open;
    Slice start; // of a scalar, as tree_scalar_start last made it
    Slice label; // as tree_label last made it
    uint64_t secrecy, label_secrecy;
    struct TreeText *text;
};

// A spot's offset is 0 on a node's own row. An open scalar has its text on the rows below that,
// whose offsets are those in the text plus one. A root with children has no row.
typedef struct {
    Rows rows;
    const Lens *lens;
    Value value;
    TreeNode *root;
    int open_depth; // nodes above it start unfolded
    Table nodes;    // by the address of their value
    Arena arena;
} Tree;

// It borrows the value's parts and the lens. The caller sets `rows`.
void tree_init(Tree *tree, const Lens *lens, Value value);
void tree_free(Tree *tree);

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

// As RowsType's.
Spot tree_edge(Tree *tree, SearchDirection direction);
Spot tree_settle(Tree *tree, Spot spot);
bool tree_step(Tree *tree, Spot *spot, SearchDirection direction);

// Whether it has children, or is a scalar that is unfolded or too long for its row.
bool tree_can_fold(Tree *tree, TreeNode *node);
// Folds the node, or else goes to its parent.
Spot tree_fold(Spot spot);
// Unfolds the node, or else goes to the first row within it.
Spot tree_unfold(Tree *tree, Spot spot);
// Unfolds all that holds the node.
void tree_reveal(TreeNode *node);
// The row of the value at a path, or of the last one on the way there that exists, revealed.
Spot tree_go_to(Tree *tree, const Path *path);

// The columns before a node's fold mark, and those of its key or index after that.
int tree_indent(const Tree *tree, const TreeNode *node);
int tree_label_width(Tree *tree, TreeNode *node);
// Its key, scrubbed.
Slice tree_label(Tree *tree, TreeNode *node);

// A scalar as scrubbed JSON: its start, and all of it wrapped to the room below its key.
Slice tree_scalar_start(Tree *tree, TreeNode *node);
Rows *tree_scalar_rows(Tree *tree, TreeNode *node);
