#include "expr/sieve.h"

static bool is_path(const Node *node) {
    while (node->op == OP_FIELD)
        node = node->subject;
    return node->op == OP_NAME;
}

// A loop works out once what its elements share, but a sieve would for each response. So what is
// shared must cost nothing: a literal, or a path that is only compared.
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
        if (node->op == OP_NAME && node->name == NAME_RESPONSES)
            return false;
        for (uint32_t i = 0; i < node->operand_count; i++)
            if (node->operands[i] && !stands_alone(node->operands[i], node->op))
                return false;
    }
    return true;
}

bool sieve_is_one(const Node *node) {
    return (node->op == OP_ALL || node->op == OP_NONE) && node->subject->op == OP_NAME &&
           node->subject->name == NAME_RESPONSES && !node->varies &&
           stands_alone(node->operands[0], node->op);
}
