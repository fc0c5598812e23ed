#include "expr/operators.h"

#include "base/table.h"
#include "expr/function.h"
#include "expr/node.h"

// A loop inside another shares a line with its element.
enum { MAX_NAMED_WHEN_NESTED = 3 };

// Loops within loops multiply, and nothing else would end them.
enum { MAX_TURNS = 50 * 1000 * 1000 };

typedef struct {
    Evaluator *outer;
    Evaluator inner;
    Element element;
    const Node *node;
    Value list;
    const Place *place;
    bool is_early_test;
    const Node *literal; // where the body only compares `it`, or a field in it, with this
    // Where the last element had the first of those fields, and the text of its key there.
    size_t position;
    const char *key;
} Loop;

static Value evaluate_body(Loop *loop, uint32_t index) {
    if (loop->inner.is_abandoned && *loop->inner.is_abandoned)
        return absence_with_cause(ABSENT_ERROR, "abandoned");
    if (loop->inner.state->turns >= MAX_TURNS)
        return evaluator_fail(&loop->inner, loop->node,
                              "the loops are over the limit of 50 million turns");
    loop->inner.state->turns++;
    const Node *body = loop->node->operands[0];
    loop->element.value = loop->list.items[index];
    loop->element.index = index;
    loop->element.built = 0;
    Value value = evaluator_value(&loop->inner, body);
    if (loop->node->op != OP_MAP)
        return value.kind == VALUE_BOOLEAN ? value
                                           : absence_unless_boolean(loop->inner.trace, body, value);
    return value.kind == VALUE_NIL ? value : absence_from(loop->inner.trace, body, value);
}

static const Node *find_compared_literal(const Node *body) {
    if (body->op != OP_COMPARE || body->head->op != OP_IT)
        return NULL;
    for (const Node *node = body->head->next; node != body; node = node->next) {
        if (node->op != OP_FIELD)
            return NULL;
    }
    const Node *operand = body->operands[0];
    return node_is_literal(operand, VALUE_NUMBER) || node_is_literal(operand, VALUE_STRING)
               ? operand
               : NULL;
}

// The objects of a parsed list mostly have the same keys, and then share their text.
static const Member *find_as_before(Loop *loop, Value object, Slice key) {
    const Member *member = loop->position < object.len ? &object.members[loop->position] : NULL;
    if (member && loop->key && member->key.data == loop->key && member->key.len == key.len)
        return member;
    member = object_find(object, key);
    if (member && !(object.flags & VALUE_CASELESS)) {
        loop->position = (size_t)(member - object.members);
        loop->key = member->key.data;
    }
    return member;
}

// A long list is far larger than the cache, so most of a test's time would go on waiting for it.
// GCC drops the call of a function that only prefetches, unless it is inlined first.
static inline __attribute__((always_inline)) void fetch_ahead(const Loop *loop, uint32_t index) {
    enum { FAR = 32, NEAR = 16 };
    if (loop->list.len - index <= FAR)
        return;
    const Value far = loop->list.items[index + FAR], near = loop->list.items[index + NEAR];
    if (far.kind == VALUE_OBJECT && loop->position < far.len)
        __builtin_prefetch(&far.members[loop->position]);
    if (near.kind == VALUE_OBJECT && loop->position < near.len)
        __builtin_prefetch(near.members[loop->position].value.text);
}

// The commonest body, as in `it.qty == 2`, needs no evaluator where the element has the field and
// that is of the literal's kind. Absent in any other case.
static Value compare_directly(Loop *loop, Value value) {
    const Node *body = loop->node->operands[0];
    for (const Node *node = body->head->next; node != body; node = node->next) {
        if (value.kind != VALUE_OBJECT)
            return value_of_kind(VALUE_ABSENT);
        const Member *member = node == body->head->next ? find_as_before(loop, value, node->key)
                                                        : object_find(value, node->key);
        if (!member)
            return value_of_kind(VALUE_ABSENT);
        value = member->value;
    }
    const Value literal = loop->literal->literal;
    if (value.kind != literal.kind)
        return value_of_kind(VALUE_ABSENT);
    return comparison_relate(body->relation, slice_equal(value_text(value), value_text(literal))
                                                 ? 0
                                                 : comparison_order(value, literal));
}

// True, false or an absence. It keeps nothing in the arena.
static Value test_element(Loop *loop, uint32_t index) {
    if (loop->is_early_test && loop->list.items[index].flags & VALUE_TESTED)
        return value_boolean(loop->node->op == OP_ALL);
    if (loop->literal && !loop->inner.trace && loop->inner.state->turns < MAX_TURNS) {
        fetch_ahead(loop, index);
        const Value direct = compare_directly(loop, loop->list.items[index]);
        loop->inner.state->turns += !is_absent(direct);
        if (!is_absent(direct))
            return direct;
    }
    Arena *arena = loop->inner.arena;
    Arena mark = *arena;
    Value truth = evaluate_body(loop, index);
    if (arena->next != mark.next || arena->chunks != mark.chunks)
        arena_rewind(arena, mark);
    return truth;
}

// Gives an element its line, and returns its result again, now with a cause if it is an absence.
static Value name_element(Loop *loop, uint32_t index, const char *outcome) {
    Trace *trace = loop->outer->trace;
    Trace nested = {.keep = trace->scratch, .scratch = trace->scratch, .nested = true};
    const Place *place = place_of_element(loop->place, loop->list, index, trace->scratch);
    const Node *list = loop->node->subject;
    // One element is to blame where an `all` or a `none` fails, but not where an `any` does.
    bool is_leaf = trace->wants_leaves && (loop->node->op == OP_ALL || loop->node->op == OP_NONE);
    nested.wants_leaves = strcmp(outcome, " matches") != 0 && (is_leaf || !trace->nested);
    nested.element = trace_element_path(trace, list, index, place);
    loop->inner.trace = &nested;
    loop->element.place = place;
    Value result = test_element(loop, index);
    loop->inner.trace = NULL;
    loop->element.place = NULL;
    Slice name = arena_format(trace->scratch, "%.*s element %u", SLICE_ARG(list->text), index);
    if (is_leaf || nested.leaf_count) {
        trace_add_leaves(trace, &nested, list, place);
    } else {
        trace_words(trace, "%s%s", name.data, outcome);
        trace_end_line_with(trace, &nested, place);
    }
    trace_free(&nested);
    if (!is_absent(result))
        return result;
    Slice cause = arena_format(trace->scratch, "%s: %s", name.data, absence_cause(result));
    return absence_with_cause(absence_kind(result), cause.data);
}

// The absence of one element as that of the whole loop.
static Value stop_at(Loop *loop, uint32_t index, Value absence) {
    return loop->outer->trace ? name_element(loop, index, "") : absence;
}

static Value point_to_default(Loop *loop, Value absence, const char *consequence) {
    if (!loop->outer->trace || !absence_is(absence, ABSENT_UNKNOWN))
        return absence;
    trace_words(loop->outer->trace, "%s; for an optional key, write default(it.key, fallback)",
                consequence);
    trace_end_line(loop->outer->trace, loop->place);
    return absence;
}

// For a result of each element. None is written before its element has been read for the last time.
static Value *room_for_results(const Loop *loop) {
    return loop->list.flags & VALUE_SCRATCH
               ? (Value *)loop->list.items
               : arena_alloc(loop->inner.arena, loop->list.len * sizeof(Value));
}

static Value list_of_results(const Loop *loop, const Value *results, size_t count) {
    Value list = value_list(results, count);
    list.flags = loop->list.flags & VALUE_SCRATCH;
    return list;
}

static Value select_elements(Loop *loop) {
    Value *kept = room_for_results(loop);
    uint32_t kept_count = 0, unknown_count = 0;
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        if (absence_is(truth, ABSENT_UNKNOWN))
            unknown_count++;
        else if (is_absent(truth))
            return stop_at(loop, i, truth);
        else if (truth.boolean)
            kept[kept_count++] = loop->list.items[i];
    }
    if (unknown_count == 0 || unknown_count < loop->list.len)
        return list_of_results(loop, kept, kept_count);
    return point_to_default(loop, stop_at(loop, 0, absence_with_cause(ABSENT_UNKNOWN, NULL)),
                            "where left out every element as absent or nil");
}

static Value map_elements(Loop *loop) {
    Arena *arena = loop->inner.arena;
    Value *results = room_for_results(loop);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Arena mark = *arena;
        Value result = evaluate_body(loop, i);
        if (is_absent(result))
            return point_to_default(loop, stop_at(loop, i, result),
                                    "map needs a value for every element");
        results[i] = evaluator_keep_only(&loop->inner, result, mark);
    }
    return evaluator_bound(loop->outer, loop->node, list_of_results(loop, results, loop->list.len),
                           LIMIT_SHAPE);
}

// Names the elements for which the body is not `expected`, and returns the cause of one that is
// unknown.
static const char *name_exceptions(Loop *loop, bool expected) {
    Trace *trace = loop->outer->trace;
    size_t count = 0, most = trace->nested ? MAX_NAMED_WHEN_NESTED : TRACE_MAX_NAMED;
    Value worst = value_boolean(true);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        bool is_true = !is_absent(truth) && truth.boolean;
        if ((is_absent(truth) || is_true != expected) && count++ < most)
            worst = absence_worse(worst, name_element(loop, i, is_true ? " matches" : " fails"));
    }
    trace_count_rest(trace, count > most ? count - most : 0, "element", "elements");
    return is_absent(worst) ? absence_cause(worst) : "an element is neither true nor false";
}

// `all` is the `and` of its elements, `any` their `or`, and `none` the opposite of `any`.
static Value quantify(Loop *loop) {
    Op op = loop->node->op;
    bool decisive = op != OP_ALL;
    Value result = value_boolean(op != OP_ANY);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        if (absence_is(truth, ABSENT_ERROR))
            return stop_at(loop, i, truth);
        result = absence_worse(result, truth);
        if (is_absent(truth) || truth.boolean != decisive)
            continue;
        result = value_boolean(op == OP_ANY);
        if (op == OP_ANY && loop->outer->trace)
            name_element(loop, i, " matches");
        break;
    }
    if (!loop->outer->trace || (!is_absent(result) && result.boolean))
        return result;
    const char *cause = name_exceptions(loop, op != OP_NONE);
    return is_absent(result) ? absence_with_cause(absence_kind(result), cause) : result;
}

static const Place *place_of_outcome(const Loop *loop, Arena *arena) {
    if (loop->node->op == OP_WHERE)
        return place_of_selection(loop->place, loop->list, arena);
    const Node *body = loop->node->operands[0];
    return place_of_result(loop->place, body->op == OP_FIELD ? body->key : (Slice){0}, arena);
}

Value loop_step(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    if (absence_follows_from(cursor->value))
        return absence_from(evaluator->trace, node->subject, cursor->value);
    if (cursor->value.kind != VALUE_LIST)
        return comparison_clash(evaluator, node->subject, cursor, "a list");
    Loop loop = {.outer = evaluator,
                 .inner = *evaluator,
                 .node = node,
                 .list = cursor->value,
                 .place = cursor->place,
                 .is_early_test = node_is_early_test(node)};
    loop.element.outer = evaluator->element;
    loop.inner.element = &loop.element;
    loop.inner.trace = NULL;
    if (!evaluator->is_abandoned)
        loop.literal = find_compared_literal(node->operands[0]);
    if (node->op != OP_WHERE && node->op != OP_MAP)
        return quantify(&loop);
    if (evaluator->trace)
        cursor->place = place_of_outcome(&loop, evaluator->trace->scratch);
    return node->op == OP_WHERE ? select_elements(&loop) : map_elements(&loop);
}

typedef struct {
    const Node *node;
    uint32_t seen;       // elements of the subject
    Value result;        // once it has seen one
    bool is_final;       // no later element can change the result
    VECTOR(Value) items; // of a result that is a list
    ValueSet set;
} Accumulator;

struct Accumulators {
    Arena *arena;
    Memo *memos; // a result may borrow from one, so they last as long as it does
    Table by_node;
};

static void release_accumulator(void *accumulator) {
    VECTOR_FREE(&((Accumulator *)accumulator)->items);
}

Accumulators *accumulators_new(const Expr *expr, Arena *arena) {
    Accumulators *accumulators = ARENA_NEW(arena, Accumulators);
    *accumulators = (Accumulators){.arena = arena, .memos = evaluator_new_memos(expr, arena)};
    table_free_with(&accumulators->by_node, arena);
    return accumulators;
}

static Accumulator *find_accumulator(Accumulators *accumulators, const Node *node) {
    const TableSlot *known =
        table_find(&accumulators->by_node, (Slice){(const char *)&node, sizeof(const Node *)});
    if (known)
        return known->pointer;
    Accumulator *accumulator = ARENA_NEW(accumulators->arena, Accumulator);
    accumulator->node = node;
    arena_on_release(accumulators->arena, release_accumulator, accumulator);
    table_add(&accumulators->by_node,
              (Slice){(const char *)&accumulator->node, sizeof(const Node *)})
        ->pointer = accumulator;
    return accumulator;
}

static bool calls(const Node *node, FunctionBody *body) {
    return node->op == OP_CALL && node->function->body == body;
}

static bool gives_list(const Node *node) {
    return node->op == OP_WHERE || node->op == OP_MAP || calls(node, builtin_flatten) ||
           calls(node, builtin_unique);
}

bool accumulator_suits(const Node *node) {
    if (!node->subject || !node->subject->grows)
        return false;
    if (node_is_loop(node))
        return !node->operands[0]->reads_exchange && !node->operands[0]->varies;
    return gives_list(node) || calls(node, builtin_sum) || calls(node, builtin_min) ||
           calls(node, builtin_max);
}

bool accumulator_grows(const Node *node) {
    if (node->op == OP_NAME)
        return node->name == NAME_RESPONSES;
    if (node->op != OP_SLICE)
        return node->accumulates && gives_list(node);
    const Node *from = node->operands[0], *to = node->operands[1];
    return node->subject->grows &&
           (!from || (node_is_literal(from, VALUE_NUMBER) && from->literal.text[0] != '-')) &&
           (!to || !(to->reads_exchange || to->varies || to->uses_it));
}

const ValueSet *accumulator_set(Accumulators *accumulators, const Node *node, Value list) {
    ValueSet *set = &find_accumulator(accumulators, node)->set;
    value_set_extend(set, list, accumulators->arena);
    return set;
}

static Value apply(Evaluator *evaluator, const Node *node, Value list) {
    Cursor cursor = {.value = list};
    return node_is_loop(node) ? loop_step(evaluator, node, &cursor)
                              : function_call(evaluator, node, &cursor);
}

static Value add_distinct(Accumulators *accumulators, Accumulator *accumulator, Value list) {
    const ValueSet *set = accumulator_set(accumulators, accumulator->node->subject, list);
    for (uint32_t i = accumulator->seen; i < list.len; i++) {
        if (value_set_find(set, list.items[i]) == i)
            VECTOR_PUSH(&accumulator->items, list.items[i]);
    }
    return value_list(accumulator->items.items, accumulator->items.count);
}

static Value add_to_list(Evaluator *evaluator, Accumulator *accumulator, Value fresh) {
    Value more = apply(evaluator, accumulator->node, fresh);
    // A `where` is unknown only for as long as it has left out every element.
    if (accumulator->node->op == OP_WHERE && absence_is(more, ABSENT_UNKNOWN))
        return accumulator->seen ? accumulator->result : more;
    accumulator->is_final = is_absent(more);
    if (accumulator->is_final)
        return more;
    if (accumulator->items.count + more.len > BUILTIN_MAX_ELEMENTS) {
        accumulator->is_final = true;
        return absence_with_cause(ABSENT_ERROR, NULL);
    }
    for (uint32_t i = 0; i < more.len; i++)
        VECTOR_PUSH(&accumulator->items, more.items[i]);
    return value_list(accumulator->items.items, accumulator->items.count);
}

static Value add_to_truth(Evaluator *evaluator, Accumulator *accumulator, Value fresh) {
    Value more = apply(evaluator, accumulator->node, fresh);
    accumulator->is_final = is_absent(more) ? absence_is(more, ABSENT_ERROR)
                                            : more.boolean == (accumulator->node->op == OP_ANY);
    return accumulator->is_final || !accumulator->seen ? more
                                                       : absence_worse(accumulator->result, more);
}

// The result so far stands in for the elements that it came from.
static Value add_to_total(Evaluator *evaluator, Accumulator *accumulator, Value fresh) {
    if (accumulator->seen) {
        accumulator->items.count = 0;
        VECTOR_PUSH(&accumulator->items, accumulator->result);
        for (uint32_t i = 0; i < fresh.len; i++)
            VECTOR_PUSH(&accumulator->items, fresh.items[i]);
        fresh = value_list(accumulator->items.items, accumulator->items.count);
    }
    Value total = apply(evaluator, accumulator->node, fresh);
    accumulator->is_final = is_absent(total);
    return total;
}

Value accumulator_step(Evaluator *evaluator, const Node *node, Value list) {
    if (list.len == 0)
        return apply(evaluator, node, list);
    Accumulators *accumulators = accumulators_of(evaluator);
    Accumulator *accumulator = find_accumulator(accumulators, node);
    if (accumulator->is_final || accumulator->seen == list.len)
        return accumulator->result;
    Evaluator lasting = *evaluator;
    lasting.arena = accumulators->arena;
    lasting.memos = accumulators->memos;
    Value fresh = value_list(list.items + accumulator->seen, list.len - accumulator->seen);
    if (calls(node, builtin_unique))
        accumulator->result = add_distinct(accumulators, accumulator, list);
    else if (gives_list(node))
        accumulator->result = add_to_list(&lasting, accumulator, fresh);
    else if (node_is_loop(node))
        accumulator->result = add_to_truth(&lasting, accumulator, fresh);
    else
        accumulator->result = add_to_total(&lasting, accumulator, fresh);
    accumulator->seen = list.len;
    return accumulator->result;
}
