#include "tui/body/tree_search.h"

#include "tui/body/json_secret.h"

typedef struct {
    Tree *tree;
    Slice query;
    bool is_back;
    bool wants_spelling; // the query may match what JSON or the scrubber adds to a value
    Buffer scratch;
    Spot found;
} Hunt;

// A value on the way down, whose node is made only if there is a match within it.
typedef struct Visit {
    struct Visit *parent;
    size_t index;
    const Value *value;
    TreeNode *node;
} Visit;

static TreeNode *node_of(Hunt *hunt, Visit *visit) {
    if (!visit->node)
        visit->node = tree_child(hunt->tree, node_of(hunt, visit->parent), visit->index);
    return visit->node;
}

static bool holds_query(const Hunt *hunt, Slice text) {
    return text.len >= hunt->query.len && search_matches(text, hunt->query);
}

static Slice plain_text(const Value *value) {
    if (value->kind == VALUE_BOOLEAN)
        return value->boolean ? SLICE("true") : SLICE("false");
    return value->kind == VALUE_NIL ? SLICE("null") : value_text(*value);
}

// Scrubbing costs more than matching, so it is left for the scalars that match without it.
static bool scalar_may_match(Hunt *hunt, Slice key, const Value *value) {
    Slice plain = plain_text(value);
    if (!holds_query(hunt, plain) && !(hunt->wants_spelling && value->kind == VALUE_STRING))
        return false;
    if (plain.len > TREE_START_SIZE)
        return true;
    buffer_clear(&hunt->scratch);
    json_secret_write(hunt->tree->lens->scrubber, &hunt->scratch, key, *value, SIZE_MAX);
    return holds_query(hunt, buffer_slice(&hunt->scratch));
}

static bool has_text_rows(Hunt *hunt, TreeNode *node) {
    return !tree_is_container(node->value) && tree_can_fold(hunt->tree, node);
}

static bool find_in_own_row(Hunt *hunt, TreeNode *node) {
    bool shows_value = !tree_is_container(node->value) && !has_text_rows(hunt, node);
    hunt->found = (Spot){node, 0};
    return holds_query(hunt, tree_label(hunt->tree, node)) ||
           (shows_value && holds_query(hunt, tree_scalar_start(hunt->tree, node)));
}

static bool find_in_text(Hunt *hunt, TreeNode *node, Spot from, SearchDirection direction) {
    Rows *text = tree_scalar_rows(hunt->tree, node);
    if (!text->type->find(text, &from, hunt->query, direction))
        return false;
    node->is_open = true;
    hunt->found = (Spot){node, from.offset + 1};
    return true;
}

static bool find_in_whole_text(Hunt *hunt, TreeNode *node) {
    if (!has_text_rows(hunt, node))
        return false;
    Rows *text = tree_scalar_rows(hunt->tree, node);
    Spot edge = text->type->edge(text, hunt->is_back ? SEARCH_BACK : SEARCH_ON);
    return find_in_text(hunt, node, edge, SEARCH_HERE) ||
           (hunt->is_back && find_in_text(hunt, node, edge, SEARCH_BACK));
}

static bool find_in_scalar(Hunt *hunt, TreeNode *node) {
    return hunt->is_back ? find_in_whole_text(hunt, node) || find_in_own_row(hunt, node)
                         : find_in_own_row(hunt, node) || find_in_whole_text(hunt, node);
}

static bool find_in_children(Hunt *hunt, Visit *parent, size_t from, size_t end);

static bool find_in_child(Hunt *hunt, Visit *parent, size_t index) {
    Visit visit = {parent, index, tree_child_value(parent->value, index), NULL};
    Slice key = tree_child_key(parent->value, index);
    bool key_matches = holds_query(hunt, key);
    if (!tree_is_container(visit.value))
        return (key_matches || scalar_may_match(hunt, key, visit.value)) &&
               find_in_scalar(hunt, node_of(hunt, &visit));
    if ((hunt->is_back || !key_matches) && find_in_children(hunt, &visit, 0, visit.value->len))
        return true;
    return key_matches && find_in_own_row(hunt, node_of(hunt, &visit));
}

static bool find_in_children(Hunt *hunt, Visit *parent, size_t from, size_t end) {
    for (size_t i = 0; i < end - from; i++)
        if (find_in_child(hunt, parent, hunt->is_back ? end - 1 - i : from + i))
            return true;
    return false;
}

static bool find_under(Hunt *hunt, TreeNode *node, size_t from, size_t end) {
    return find_in_children(hunt, &(Visit){.value = node->value, .node = node}, from, end);
}

static bool find_onward(Hunt *hunt, Spot spot, SearchDirection direction) {
    TreeNode *node = spot.node;
    if (spot.offset ? find_in_text(hunt, node, (Spot){.offset = spot.offset - 1}, direction)
                    : (direction == SEARCH_HERE && find_in_own_row(hunt, node)) ||
                          find_in_whole_text(hunt, node) ||
                          find_under(hunt, node, 0, tree_child_count(node->value)))
        return true;
    for (; node->parent; node = node->parent)
        if (find_under(hunt, node->parent, node->step.index + 1, node->parent->value->len))
            return true;
    return false;
}

static bool find_back(Hunt *hunt, Spot spot) {
    TreeNode *node = spot.node;
    if (spot.offset && (find_in_text(hunt, node, (Spot){.offset = spot.offset - 1}, SEARCH_BACK) ||
                        find_in_own_row(hunt, node)))
        return true;
    for (; node->parent; node = node->parent)
        if (find_under(hunt, node->parent, 0, node->step.index) ||
            find_in_own_row(hunt, node->parent))
            return true;
    return false;
}

static bool wants_spelling(Slice query) {
    return slice_contains(query, SLICE("\"")) || slice_contains(query, SLICE("\\")) ||
           slice_contains(query, SLICE("«")) || slice_starts_with(query, SLICE("secret"));
}

static bool finish(Hunt *hunt, bool is_found, Spot *spot) {
    buffer_free(&hunt->scratch);
    if (is_found) {
        tree_reveal(hunt->found.node);
        *spot = hunt->found;
    }
    return is_found;
}

static Hunt begin(Tree *tree, Slice query, bool is_back) {
    return (Hunt){
        .tree = tree, .query = query, .is_back = is_back, .wants_spelling = wants_spelling(query)};
}

bool tree_search(Tree *tree, Spot *spot, Slice query, SearchDirection direction) {
    Hunt hunt = begin(tree, query, direction == SEARCH_BACK);
    return finish(
        &hunt, hunt.is_back ? find_back(&hunt, *spot) : find_onward(&hunt, *spot, direction), spot);
}

bool tree_search_last(Tree *tree, Spot *spot, Slice query) {
    Hunt hunt = begin(tree, query, true);
    TreeNode *root = tree->root;
    return finish(&hunt,
                  tree_is_container(root->value) ? find_under(&hunt, root, 0, root->value->len)
                                                 : find_in_scalar(&hunt, root),
                  spot);
}
