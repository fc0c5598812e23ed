#include "expr/anatomy.h"

#include "expr/function.h"

typedef struct {
    Anatomy anatomy;
    VECTOR(Read) reads;
} Dissection;

static bool is_fixed_access(const Node *node) {
    return node &&
           (node->op == OP_FIELD || (node->op == OP_INDEX && node->operands[0]->op == OP_LITERAL));
}

static const Node *end_of_path(const Node *node) {
    while (is_fixed_access(node->next))
        node = node->next;
    return node;
}

static void note_read(Dissection *dissection, const Node *node, bool in_loop) {
    Read read = {.name = NAME_COUNT, .in_loop = in_loop};
    if (node->op == OP_NAME) {
        read.source = end_of_path(node)->text;
        read.name = node->name;
        read.at = node->text.data + slice_find(node->text, slice_of(name_text(node->name)));
    } else if (node->op == OP_CALL && node->function->traits & FUNCTION_READS_HEADERS) {
        read.name = NAME_HEADERS;
        read.source = slice_of(name_text(NAME_HEADERS));
    } else if (node->op == OP_LITERAL && slice_contains(node->text, SLICE("file"))) {
        read.source = node->text;
    }
    if (read.source.len)
        VECTOR_PUSH(&dissection->reads, read);
}

static bool tells_only_shape(const Function *function) {
    return function->traits & FUNCTION_COUNTS || strcmp(function->name, "keys") == 0;
}

static bool loses_keys(const Node *node) {
    return (node->op == OP_CALL && !tells_only_shape(node->function)) ||
           (node->op == OP_MAP && node->operands[0]->op != OP_FIELD);
}

static bool is_spelt(const Node *node) {
    return node_is_literal(node, VALUE_STRING) && node->literal.len > 0;
}

static bool is_reshaped(const Node *node) {
    return node->reshaped || node->op == OP_SLICE;
}

static bool spells_reshaped(const Node *node) {
    return node->op == OP_COMPARE && ((is_reshaped(node->subject) && is_spelt(node->operands[0])) ||
                                      (is_reshaped(node->operands[0]) && is_spelt(node->subject)));
}

static void dissect(Dissection *dissection, const Node *last, bool in_loop) {
    for (const Node *node = last->head; node; node = node->next) {
        note_read(dissection, node, in_loop);
        dissection->anatomy.loses_keys |= loses_keys(node);
        dissection->anatomy.spells_reshaped |= spells_reshaped(node);
        for (uint32_t i = 0; i < node->operand_count; i++)
            if (node->operands[i])
                dissect(dissection, node->operands[i], in_loop || node_is_loop(node));
    }
}

Anatomy anatomy_of(const Expr *expr, Arena *arena) {
    const Node *root = expr->root;
    Dissection dissection = {0};
    dissect(&dissection, root, false);
    Anatomy anatomy = dissection.anatomy;
    anatomy.is_path = root->head->op == OP_NAME && end_of_path(root->head) == root;
    anatomy.is_operand = root->op <= OP_SLICE || (root->op >= OP_CALL && root->op <= OP_ARITHMETIC);
    anatomy.read_count = dissection.reads.count;
    anatomy.reads = ARENA_COPY_ARRAY(arena, dissection.reads.items, anatomy.read_count);
    VECTOR_FREE(&dissection.reads);
    return anatomy;
}
