// Finds text in the keys and values of a tree, folded or not, as they are shown.

#include "tui/body/tree.h"

typedef struct {
    Tree *tree;
    Slice query;
    bool is_back;
    bool only_asks;      // whether there is a match, which is then not unfolded
    bool wants_spelling; // the query may match what JSON or the scrubber adds to a value
    Buffer scratch;
    Position found;
} TreeSearch;

// A value on the way down, whose node is made only if there is a match within it.
typedef struct Visit {
    struct Visit *parent;
    size_t index;
    const Value *value;
    TreeNode *node;
} Visit;

static TreeNode *node_of(TreeSearch *search, Visit *visit) {
    if (!visit->node)
        visit->node = tree_child(search->tree, node_of(search, visit->parent), visit->index);
    return visit->node;
}

static inline bool holds_query(const TreeSearch *search, Slice text) {
    return text.len >= search->query.len && search_matches(text, search->query);
}

static inline Slice plain_text(const Value *value) {
    if (value->kind == VALUE_BOOLEAN)
        return value->boolean ? SLICE("true") : SLICE("false");
    return value->kind == VALUE_NIL ? SLICE("null") : value_text(*value);
}

// Scrubbing costs more than matching, so it is left for the scalars that match without it.
static bool scalar_may_match(TreeSearch *search, Slice key, const Value *value) {
    Slice plain = plain_text(value);
    if (!holds_query(search, plain) && !(search->wants_spelling && value->kind == VALUE_STRING))
        return false;
    // Unfolded, a string has no escapes.
    if (plain.len > TREE_START_SIZE || (search->wants_spelling && holds_query(search, plain)))
        return true;
    buffer_clear(&search->scratch);
    json_secret_write(search->tree->settings->scrubber, &search->scratch, key, *value, SIZE_MAX);
    return holds_query(search, buffer_slice(&search->scratch));
}

static bool has_text_rows(TreeSearch *search, TreeNode *node) {
    return !tree_is_container(node->value) && tree_can_fold(search->tree, node);
}

static bool find_in_own_row(TreeSearch *search, TreeNode *node) {
    // Only a folded string shows its quotes and escapes.
    bool shows_value = !tree_is_container(node->value) &&
                       (!has_text_rows(search, node) ||
                        (!node->is_open && !holds_query(search, plain_text(node->value))));
    search->found = (Position){node, 0};
    return holds_query(search, tree_label(search->tree, node)) ||
           (shows_value && holds_query(search, tree_scalar_start(search->tree, node)));
}

static bool find_in_text(TreeSearch *search, TreeNode *node, Position from,
                         SearchDirection direction) {
    Rows *text = tree_scalar_rows(search->tree, node);
    if (!text->type->find(text, &from, search->query, direction))
        return false;
    node->is_open |= !search->only_asks;
    search->found = (Position){node, from.offset + 1};
    return true;
}

static bool find_in_whole_text(TreeSearch *search, TreeNode *node) {
    if (!has_text_rows(search, node))
        return false;
    Rows *text = tree_scalar_rows(search->tree, node);
    Position edge = text->type->edge(text, search->is_back ? SEARCH_BACK : SEARCH_ON);
    return find_in_text(search, node, edge, SEARCH_HERE) ||
           (search->is_back && find_in_text(search, node, edge, SEARCH_BACK));
}

static bool find_in_scalar(TreeSearch *search, TreeNode *node) {
    return search->is_back ? find_in_whole_text(search, node) || find_in_own_row(search, node)
                           : find_in_own_row(search, node) || find_in_whole_text(search, node);
}

static bool find_in_children(TreeSearch *search, Visit *parent, size_t from, size_t end);

static bool find_in_child(TreeSearch *search, Visit *parent, size_t index) {
    Visit visit = {parent, index, tree_child_value(parent->value, index), NULL};
    Slice key = tree_child_key(parent->value, index);
    bool key_matches = holds_query(search, key);
    if (!tree_is_container(visit.value))
        return (key_matches || scalar_may_match(search, key, visit.value)) &&
               find_in_scalar(search, node_of(search, &visit));
    if ((search->is_back || !key_matches) && find_in_children(search, &visit, 0, visit.value->len))
        return true;
    return key_matches && find_in_own_row(search, node_of(search, &visit));
}

// Turns away most of a large body's values without a call.
static inline bool is_plain_miss(const TreeSearch *search, const Value *parent, size_t index) {
    const Value *value = tree_child_value(parent, index);
    return !tree_is_container(value) && !search->wants_spelling &&
           !holds_query(search, tree_child_key(parent, index)) &&
           !holds_query(search, plain_text(value));
}

static bool find_in_children(TreeSearch *search, Visit *parent, size_t from, size_t end) {
    for (size_t i = 0; i < end - from; i++) {
        const size_t index = search->is_back ? end - 1 - i : from + i;
        if (!is_plain_miss(search, parent->value, index) && find_in_child(search, parent, index))
            return true;
    }
    return false;
}

static bool find_under(TreeSearch *search, TreeNode *node, size_t from, size_t end) {
    return find_in_children(search, &(Visit){.value = node->value, .node = node}, from, end);
}

static bool find_onward(TreeSearch *search, Position position, SearchDirection direction) {
    TreeNode *node = position.node;
    if (position.offset
            ? find_in_text(search, node, (Position){.offset = position.offset - 1}, direction)
            : (direction == SEARCH_HERE && find_in_own_row(search, node)) ||
                  find_in_whole_text(search, node) ||
                  find_under(search, node, 0, tree_child_count(node->value)))
        return true;
    for (; node->parent; node = node->parent)
        if (find_under(search, node->parent, node->step.index + 1, node->parent->value->len))
            return true;
    return false;
}

static bool find_back(TreeSearch *search, Position position) {
    TreeNode *node = position.node;
    if (position.offset &&
        (find_in_text(search, node, (Position){.offset = position.offset - 1}, SEARCH_BACK) ||
         find_in_own_row(search, node)))
        return true;
    for (; node->parent; node = node->parent)
        if (find_under(search, node->parent, 0, node->step.index) ||
            find_in_own_row(search, node->parent))
            return true;
    return false;
}

static bool wants_spelling(Slice query) {
    return slice_contains(query, SLICE("\"")) || slice_contains(query, SLICE("\\")) ||
           slice_contains(query, SLICE("«")) || slice_starts_with(query, SLICE("secret"));
}

static bool finish(TreeSearch *search, bool is_found, Position *position) {
    buffer_free(&search->scratch);
    if (is_found) {
        tree_reveal(search->found.node);
        *position = search->found;
    }
    return is_found;
}

static TreeSearch begin(Tree *tree, Slice query, bool is_back) {
    return (TreeSearch){
        .tree = tree, .query = query, .is_back = is_back, .wants_spelling = wants_spelling(query)};
}

// A search is made for each letter as it is typed, and mostly only the first to fail need look.
static bool is_known_missing(const TreeSearch *search) {
    const Tree *tree = search->tree;
    return tree->missing.len && tree->missing_secrecy == secrets_version_of(tree->settings) &&
           !search->wants_spelling &&
           slice_starts_with(search->query, buffer_slice(&tree->missing));
}

// For a search that has found nothing from the position on. It spares the one from the top, which
// would read that part again.
static void note_if_missing(TreeSearch *search, Position position) {
    Tree *tree = search->tree;
    search->is_back = search->only_asks = true;
    if (find_back(search, position))
        return;
    buffer_clear(&tree->missing);
    buffer_append(&tree->missing, search->query);
    tree->missing_secrecy = secrets_version_of(tree->settings);
}

bool tree_search(Tree *tree, Position *position, Slice query, SearchDirection direction) {
    TreeSearch search = begin(tree, query, direction == SEARCH_BACK);
    if (is_known_missing(&search))
        return false;
    const bool is_found =
        search.is_back ? find_back(&search, *position) : find_onward(&search, *position, direction);
    if (!is_found && direction == SEARCH_HERE)
        note_if_missing(&search, *position);
    return finish(&search, is_found, position);
}

bool tree_search_last(Tree *tree, Position *position, Slice query) {
    TreeSearch search = begin(tree, query, true);
    if (is_known_missing(&search))
        return false;
    TreeNode *root = tree->root;
    return finish(&search,
                  tree_is_container(root->value) ? find_under(&search, root, 0, root->value->len)
                                                 : find_in_scalar(&search, root),
                  position);
}
