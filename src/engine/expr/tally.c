#include "expr/tally.h"

#include "base/table.h"
#include "expr/builtin.h"
#include "expr/loop.h"

typedef struct {
    const Node *node;
    uint32_t seen;       // elements of the subject
    Value result;        // once it has seen one
    bool is_final;       // no later element can change the result
    VECTOR(Value) items; // of a result that is a list
    ValueSet set;
} Tally;

struct Tallies {
    Arena *arena;
    Memo *memos; // a result may borrow from one, so they last as long as it does
    Table by_node;
};

static void release_tallies(void *tallies) {
    table_free(&((Tallies *)tallies)->by_node);
}

static void release_tally(void *tally) {
    VECTOR_FREE(&((Tally *)tally)->items);
}

Tallies *tallies_new(const Expr *expr, Arena *arena) {
    Tallies *tallies = ARENA_NEW(arena, Tallies);
    *tallies = (Tallies){.arena = arena, .memos = evaluator_new_memos(expr, arena)};
    arena_on_release(arena, release_tallies, tallies);
    return tallies;
}

static Tally *find_tally(Tallies *tallies, const Node *node) {
    const TableSlot *known =
        table_find(&tallies->by_node, (Slice){(const char *)&node, sizeof(const Node *)});
    if (known)
        return known->pointer;
    Tally *tally = ARENA_NEW(tallies->arena, Tally);
    tally->node = node;
    arena_on_release(tallies->arena, release_tally, tally);
    table_add(&tallies->by_node, (Slice){(const char *)&tally->node, sizeof(const Node *)})
        ->pointer = tally;
    return tally;
}

static bool calls(const Node *node, FunctionBody *body) {
    return node->op == OP_CALL && node->function->body == body;
}

static bool gives_list(const Node *node) {
    return node->op == OP_WHERE || node->op == OP_MAP || calls(node, builtin_flatten) ||
           calls(node, builtin_unique);
}

bool tally_suits(const Node *node) {
    if (!node->subject || !node->subject->grows)
        return false;
    if (node_is_loop(node))
        return !node->operands[0]->reads_exchange && !node->operands[0]->varies;
    return gives_list(node) || calls(node, builtin_sum) || calls(node, builtin_min) ||
           calls(node, builtin_max);
}

bool tally_grows(const Node *node) {
    if (node->op == OP_NAME)
        return node->name == NAME_RESPONSES;
    if (node->op != OP_SLICE)
        return node->is_tallied && gives_list(node);
    const Node *from = node->operands[0], *to = node->operands[1];
    return node->subject->grows &&
           (!from || (node_is_literal(from, VALUE_NUMBER) && from->literal.text[0] != '-')) &&
           (!to || !(to->reads_exchange || to->varies || to->uses_it));
}

const ValueSet *tally_set(Tallies *tallies, const Node *node, Value list) {
    ValueSet *set = &find_tally(tallies, node)->set;
    value_set_extend(set, list, tallies->arena);
    return set;
}

static Value apply(Evaluator *evaluator, const Node *node, Value list) {
    Cursor cursor = {.value = list};
    return node_is_loop(node) ? loop_step(evaluator, node, &cursor)
                              : function_call(evaluator, node, &cursor);
}

static Value add_distinct(Tallies *tallies, Tally *tally, Value list) {
    const ValueSet *set = tally_set(tallies, tally->node->subject, list);
    for (uint32_t i = tally->seen; i < list.len; i++) {
        if (value_set_find(set, list.items[i]) == i)
            VECTOR_PUSH(&tally->items, list.items[i]);
    }
    return value_list(tally->items.items, tally->items.count);
}

static Value add_to_list(Evaluator *evaluator, Tally *tally, Value fresh) {
    Value more = apply(evaluator, tally->node, fresh);
    // A `where` is unknown only for as long as it has left out every element.
    if (tally->node->op == OP_WHERE && gap_is(more, GAP_UNKNOWN))
        return tally->seen ? tally->result : more;
    tally->is_final = gap_exists(more);
    if (tally->is_final)
        return more;
    if (tally->items.count + more.len > BUILTIN_MAX_ELEMENTS) {
        tally->is_final = true;
        return gap_with_cause(GAP_ERROR, NULL);
    }
    for (uint32_t i = 0; i < more.len; i++)
        VECTOR_PUSH(&tally->items, more.items[i]);
    return value_list(tally->items.items, tally->items.count);
}

static Value add_to_verdict(Evaluator *evaluator, Tally *tally, Value fresh) {
    Value more = apply(evaluator, tally->node, fresh);
    tally->is_final =
        gap_exists(more) ? gap_is(more, GAP_ERROR) : more.boolean == (tally->node->op == OP_ANY);
    return tally->is_final || !tally->seen ? more : gap_worse(tally->result, more);
}

// The result so far stands in for the elements that it came from.
static Value add_to_total(Evaluator *evaluator, Tally *tally, Value fresh) {
    if (tally->seen) {
        tally->items.count = 0;
        VECTOR_PUSH(&tally->items, tally->result);
        for (uint32_t i = 0; i < fresh.len; i++)
            VECTOR_PUSH(&tally->items, fresh.items[i]);
        fresh = value_list(tally->items.items, tally->items.count);
    }
    Value total = apply(evaluator, tally->node, fresh);
    tally->is_final = gap_exists(total);
    return total;
}

Value tally_step(Evaluator *evaluator, const Node *node, Value list) {
    if (list.len == 0)
        return apply(evaluator, node, list);
    Tallies *tallies = tallies_of(evaluator);
    Tally *tally = find_tally(tallies, node);
    if (tally->is_final || tally->seen == list.len)
        return tally->result;
    Evaluator lasting = *evaluator;
    lasting.arena = tallies->arena;
    lasting.memos = tallies->memos;
    Value fresh = value_list(list.items + tally->seen, list.len - tally->seen);
    if (calls(node, builtin_unique))
        tally->result = add_distinct(tallies, tally, list);
    else if (gives_list(node))
        tally->result = add_to_list(&lasting, tally, fresh);
    else if (node_is_loop(node))
        tally->result = add_to_verdict(&lasting, tally, fresh);
    else
        tally->result = add_to_total(&lasting, tally, fresh);
    tally->seen = list.len;
    return tally->result;
}
