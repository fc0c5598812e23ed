#include "tui/body/tree_rows.h"

#include "tui/body/tree_search.h"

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

static void draw(Rows *rows, Spot spot, Pen *pen) {
    Tree *tree = (Tree *)rows;
    pen_skip(pen, tree_indent(tree, spot.node));
    if (spot.offset == 0) {
        draw_own_row(tree, spot.node, pen);
        return;
    }
    Rows *text = tree_scalar_rows(tree, spot.node);
    pen_skip(pen, TREE_FOLD_MARK + TREE_INDENT);
    text->type->draw(text, (Spot){.offset = spot.offset - 1}, pen);
}

static Spot edge(Rows *rows, SearchDirection direction) {
    return tree_edge((Tree *)rows, direction);
}

static Spot settle(Rows *rows, Spot spot) {
    return tree_settle((Tree *)rows, spot);
}

static bool step(Rows *rows, Spot *spot, SearchDirection direction) {
    return tree_step((Tree *)rows, spot, direction);
}

static bool find(Rows *rows, Spot *spot, Slice query, SearchDirection direction) {
    return tree_search((Tree *)rows, spot, query, direction);
}

static void free_rows(Rows *rows) {
    tree_free((Tree *)rows);
    free(rows);
}

Tree *tree_rows_new(const Lens *lens, Value value) {
    static const RowsType type = {edge, settle, step, find, draw, free_rows};
    Tree *tree = MEMORY_NEW(Tree);
    tree_init(tree, lens, value);
    tree->rows.type = &type;
    return tree;
}
