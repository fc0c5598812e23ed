#include "expr/node.h"

#include "expr/function.h"
#include "expr/operators.h"

static void share_between_elements(Node *part, uint32_t *memo_count) {
    if (!part || part->uses_it || part->varies ||
        (part->op == OP_LITERAL && part->literal.kind != VALUE_LIST))
        return;
    part->head->invariant = part;
    part->head->memo = ++*memo_count;
}

// A value that leaves its key behind counts too, because some keys mark their values as secret.
static bool reshapes(const Node *node) {
    switch (node->op) {
    case OP_CALL:
        return node->function->traits & FUNCTION_RESHAPES;
    case OP_MAP:
        return node->operands[0]->op != OP_FIELD;
    case OP_LIST:
    case OP_OBJECT:
    case OP_ARITHMETIC:
        return true;
    default:
        return false;
    }
}

// A bare `tasks` is a view of one evaluation's scope, though each task in it stays the same.
static bool reads_exchange(const Node *node) {
    const NameSet settled = NAME_BIT(NAME_ENV) | NAME_BIT(NAME_RUN) | NAME_BIT(NAME_RESULTS) |
                            NAME_BIT(NAME_ROW) | NAME_BIT(NAME_PARAMS);
    const Node *subject = node->subject;
    if (node->op == OP_NAME)
        return !(NAME_BIT(node->name) & settled);
    if (node->op == OP_CALL && node->function->traits & FUNCTION_READS_HEADERS)
        return true;
    return subject && subject->reads_exchange &&
           !(node->op == OP_FIELD && subject->op == OP_NAME && subject->name == NAME_TASKS);
}

static void inherit_from_operands(Node *node) {
    bool yields_operand = node->op == OP_CALL || node->op == OP_MAP;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        const Node *operand = node->operands[i];
        node->uses_it |= operand && operand->uses_it && !node_is_loop(node);
        node->varies |= operand && operand->varies;
        node->reads_exchange |= operand && operand->reads_exchange;
        node->reshaped |= operand && operand->reshaped && yields_operand;
    }
}

Node *node_add(Node draft, Arena *arena, uint32_t *memo_count) {
    Node *node = arena_duplicate(arena, &draft, sizeof draft);
    node->operands = ARENA_COPY_ARRAY(arena, draft.operands, draft.operand_count);
    node->head = node;
    node->reshaped |= reshapes(&draft);
    if (node->subject) {
        node->subject->next = node;
        node->head = node->subject->head;
        node->uses_it = node->subject->uses_it;
        node->varies |= node->subject->varies;
        node->reshaped |= node->subject->reshaped;
    }
    node->reads_exchange = reads_exchange(node);
    inherit_from_operands(node);
    node->accumulates = accumulator_suits(node);
    node->grows = accumulator_grows(node);
    bool changes = node->uses_it || node->varies;
    if (changes)
        share_between_elements(node->subject, memo_count);
    for (uint32_t i = 0; (changes || node_is_loop(node)) && i < node->operand_count; i++)
        share_between_elements(node->operands[i], memo_count);
    return node;
}

static bool is_path(const Node *node) {
    while (node->op == OP_FIELD)
        node = node->subject;
    return node->op == OP_NAME;
}

// A loop works out once what its elements share, but an early test would for each response. So what
// is shared must cost nothing: a literal, or a path that is only compared.
static bool shares_little(const Node *last, Op parent) {
    const Node *shared = last->head->invariant;
    if (!shared || shared->op == OP_LITERAL)
        return true;
    return is_path(shared) && (shared == last ? parent : shared->next->op) == OP_COMPARE;
}

static bool stands_alone(const Node *last, Op parent) {
    if (!shares_little(last, parent))
        return false;
    for (const Node *node = last->head; node; node = node->next) {
        for (uint32_t i = 0; i < node->operand_count; i++)
            if (node->operands[i] && !stands_alone(node->operands[i], node->op))
                return false;
    }
    return true;
}

bool node_is_early_test(const Node *node) {
    return (node->op == OP_ALL || node->op == OP_NONE) && node->subject->op == OP_NAME &&
           node->subject->name == NAME_RESPONSES && !node->varies &&
           !node->operands[0]->reads_exchange && stands_alone(node->operands[0], node->op);
}
