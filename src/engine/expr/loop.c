#include "expr/loop.h"

#include "expr/comparison.h"
#include "expr/sieve.h"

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
    bool is_sieve;
} Loop;

static Value evaluate_body(Loop *loop, uint32_t index) {
    if (loop->inner.is_abandoned && *loop->inner.is_abandoned)
        return gap_with_cause(GAP_ERROR, "abandoned");
    if (loop->inner.occasion->turns >= MAX_TURNS)
        return evaluator_fail(&loop->inner, loop->node,
                              "the loops are over the limit of 50 million turns");
    loop->inner.occasion->turns++;
    const Node *body = loop->node->operands[0];
    loop->element.value = loop->list.items[index];
    loop->element.index = index;
    loop->element.built = 0;
    Value value = evaluator_value(&loop->inner, body);
    if (loop->node->op != OP_MAP)
        return value.kind == VALUE_BOOLEAN ? value
                                           : gap_unless_boolean(loop->inner.trace, body, value);
    return value.kind == VALUE_NIL ? value : gap_from(loop->inner.trace, body, value);
}

// True, false or a gap. It keeps nothing in the arena.
static Value test_element(Loop *loop, uint32_t index) {
    if (loop->is_sieve && loop->list.items[index].flags & VALUE_SIFTED)
        return value_boolean(loop->node->op == OP_ALL);
    Arena *arena = loop->inner.arena;
    Arena mark = *arena;
    Value truth = evaluate_body(loop, index);
    if (arena->next != mark.next || arena->chunks != mark.chunks)
        arena_rewind(arena, mark);
    return truth;
}

// Gives an element its line, and returns its result again, now with a cause if it is a gap.
static Value name_element(Loop *loop, uint32_t index, const char *verdict) {
    Trace *trace = loop->outer->trace;
    Trace nested = {.keep = trace->scratch, .scratch = trace->scratch, .nested = true};
    const Place *place = place_of_element(loop->place, loop->list, index, trace->scratch);
    loop->inner.trace = &nested;
    loop->element.place = place;
    Value result = test_element(loop, index);
    loop->inner.trace = NULL;
    loop->element.place = NULL;
    Slice name = arena_format(trace->scratch, "%.*s element %u",
                              SLICE_ARG(loop->node->subject->text), index);
    trace_words(trace, "%s%s", name.data, verdict);
    trace_end_line_with(trace, &nested, place);
    trace_free(&nested);
    if (!gap_exists(result))
        return result;
    Slice cause = arena_format(trace->scratch, "%s: %s", name.data, gap_cause(result));
    return gap_with_cause(gap_kind(result), cause.data);
}

// The gap of one element as that of the whole loop.
static Value stop_at(Loop *loop, uint32_t index, Value gap) {
    return loop->outer->trace ? name_element(loop, index, "") : gap;
}

static Value point_to_default(Loop *loop, Value gap, const char *consequence) {
    if (!loop->outer->trace || !gap_is(gap, GAP_UNKNOWN))
        return gap;
    trace_words(loop->outer->trace, "%s; for an optional key, write default(it.key, fallback)",
                consequence);
    trace_end_line(loop->outer->trace, loop->place);
    return gap;
}

static Value select_elements(Loop *loop) {
    Value *kept = arena_alloc(loop->inner.arena, loop->list.len * sizeof *kept);
    uint32_t kept_count = 0, unknown_count = 0;
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        if (gap_is(truth, GAP_UNKNOWN))
            unknown_count++;
        else if (gap_exists(truth))
            return stop_at(loop, i, truth);
        else if (truth.boolean)
            kept[kept_count++] = loop->list.items[i];
    }
    if (unknown_count == 0 || unknown_count < loop->list.len)
        return value_list(kept, kept_count);
    return point_to_default(loop, stop_at(loop, 0, gap_with_cause(GAP_UNKNOWN, NULL)),
                            "where left out every element as absent or nil");
}

static Value map_elements(Loop *loop) {
    Arena *arena = loop->inner.arena;
    Value *results = arena_alloc(arena, loop->list.len * sizeof *results);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Arena mark = *arena;
        Value result = evaluate_body(loop, i);
        if (gap_exists(result))
            return point_to_default(loop, stop_at(loop, i, result),
                                    "map needs a value for every element");
        results[i] = evaluator_keep_only(&loop->inner, result, mark);
    }
    return evaluator_bound(loop->outer, loop->node, value_list(results, loop->list.len),
                           EXTENT_SHAPE);
}

// Names the elements for which the body is not `expected`, and returns the cause of one that is
// unknown.
static const char *name_exceptions(Loop *loop, bool expected) {
    Trace *trace = loop->outer->trace;
    size_t count = 0, most = trace->nested ? MAX_NAMED_WHEN_NESTED : TRACE_MAX_NAMED;
    Value worst = value_boolean(true);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        bool is_true = !gap_exists(truth) && truth.boolean;
        if ((gap_exists(truth) || is_true != expected) && count++ < most)
            worst = gap_worse(worst, name_element(loop, i, is_true ? " matches" : " fails"));
    }
    trace_count_rest(trace, count > most ? count - most : 0, "element", "elements");
    return gap_exists(worst) ? gap_cause(worst) : "an element is neither true nor false";
}

// `all` is the `and` of its elements, `any` their `or`, and `none` the opposite of `any`.
static Value quantify(Loop *loop) {
    Op op = loop->node->op;
    bool decisive = op != OP_ALL;
    Value result = value_boolean(op != OP_ANY);
    for (uint32_t i = 0; i < loop->list.len; i++) {
        Value truth = test_element(loop, i);
        if (gap_is(truth, GAP_ERROR))
            return stop_at(loop, i, truth);
        result = gap_worse(result, truth);
        if (gap_exists(truth) || truth.boolean != decisive)
            continue;
        result = value_boolean(op == OP_ANY);
        if (op == OP_ANY && loop->outer->trace)
            name_element(loop, i, " matches");
        break;
    }
    if (!loop->outer->trace || (!gap_exists(result) && result.boolean))
        return result;
    const char *cause = name_exceptions(loop, op != OP_NONE);
    return gap_exists(result) ? gap_with_cause(gap_kind(result), cause) : result;
}

static const Place *place_of_outcome(const Loop *loop, Arena *arena) {
    if (loop->node->op == OP_WHERE)
        return place_of_selection(loop->place, loop->list, arena);
    const Node *body = loop->node->operands[0];
    return place_of_result(loop->place, body->op == OP_FIELD ? body->key : (Slice){0}, arena);
}

Value loop_step(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    if (gap_follows_from(cursor->value))
        return gap_from(evaluator->trace, node->subject, cursor->value);
    if (cursor->value.kind != VALUE_LIST)
        return comparison_clash(evaluator, node->subject, cursor, "a list");
    Loop loop = {.outer = evaluator,
                 .inner = *evaluator,
                 .node = node,
                 .list = cursor->value,
                 .place = cursor->place,
                 .is_sieve = sieve_is_one(node)};
    loop.element.outer = evaluator->element;
    loop.inner.element = &loop.element;
    loop.inner.trace = NULL;
    if (node->op != OP_WHERE && node->op != OP_MAP)
        return quantify(&loop);
    if (evaluator->trace)
        cursor->place = place_of_outcome(&loop, evaluator->trace->scratch);
    return node->op == OP_WHERE ? select_elements(&loop) : map_elements(&loop);
}
