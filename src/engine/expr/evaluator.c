#include "expr/evaluator.h"

#include "expr/access.h"
#include "expr/arithmetic.h"
#include "expr/comparison.h"
#include "expr/function.h"
#include "expr/loop.h"
#include "expr/match.h"
#include "expr/reading.h"
#include "expr/taint.h"
#include "expr/tally.h"

static void release_memo(void *memo) {
    arena_free(&((Memo *)memo)->arena);
}

Memo *evaluator_new_memos(const Expr *expr, Arena *arena) {
    Memo *memos = expr->memo_count ? ARENA_ARRAY(arena, Memo, expr->memo_count) : NULL;
    for (uint32_t i = 0; i < expr->memo_count; i++)
        arena_on_release(arena, release_memo, &memos[i]);
    return memos;
}

Evaluator evaluator_start(const Expr *expr, const Scope *scope, Occasion *occasion, Arena *arena,
                          Trace *trace) {
    occasion->turns = 0;
    return (Evaluator){.scope = scope,
                       .source = expr->facts.source.data,
                       .occasion = occasion,
                       .arena = arena,
                       .memos = evaluator_new_memos(expr, arena),
                       .trace = trace,
                       .root_trace = trace,
                       .follows_secrets = trace != NULL};
}

Value evaluator_keep_only(Evaluator *evaluator, Value value, Arena mark) {
    Arena *arena = evaluator->arena;
    char text[256];
    bool has_text = KIND(value.kind) & (KINDS_TEXT | KIND(VALUE_NUMBER));
    bool allocated = arena->next != mark.next || arena->chunks != mark.chunks;
    if (!allocated || KIND(value.kind) & (KINDS_OBJECT | KIND(VALUE_LIST)) ||
        (has_text && value.len > sizeof text))
        return value;
    if (has_text && value.len)
        memcpy(text, value.text, value.len);
    arena_rewind(arena, mark);
    if (has_text)
        value.text = arena_duplicate(arena, text, value.len);
    return value;
}

Value evaluator_fail(Evaluator *evaluator, const Node *node, const char *words) {
    return gap_report(evaluator->trace, NULL, GAP_ERROR, "%.*s: %s", SLICE_ARG(node->text), words);
}

Value evaluator_fail_too_long(Evaluator *evaluator, const Node *node) {
    Slice words = arena_format(evaluator->arena, "the result is over the limit of %d MiB",
                               EVALUATOR_MAX_TEXT_MIB);
    return evaluator_fail(evaluator, node, words.data);
}

Value evaluator_bound(Evaluator *evaluator, const Node *node, Value value, ExtentMeasure measure) {
    const char *limit = extent_passed_limit(value, measure);
    if (!limit)
        return value;
    Slice words = arena_format(evaluator->arena, "the result is over the limit of %s", limit);
    return evaluator_fail(evaluator, node, words.data);
}

static Value look_up(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    Value value = evaluator->scope->lookup(evaluator->scope, node->name, evaluator->arena);
    if (evaluator->trace)
        cursor->place = place_of_name(node->name, evaluator->trace->scratch);
    if (!gap_exists(value))
        return value;
    if (gap_is(value, GAP_ERROR))
        return evaluator_fail(evaluator, node, gap_cause(value));
    return gap_report(evaluator->trace, NULL, GAP_UNKNOWN, "%s is absent%s%s",
                      name_text(node->name), gap_cause(value) ? "; " : "",
                      gap_cause(value) ? gap_cause(value) : "");
}

static Value build_collection(Evaluator *evaluator, const Node *node) {
    Value *items = ARENA_ARRAY(evaluator->arena, Value, node->operand_count);
    for (uint32_t i = 0; i < node->operand_count; i++) {
        items[i] = evaluator_value(evaluator, node->operands[i]);
        if (items[i].kind != VALUE_NIL && gap_follows_from(items[i]))
            return gap_from(evaluator->trace, node->operands[i], items[i]);
    }
    if (node->op == OP_LIST)
        return value_list(items, node->operand_count);
    size_t count = node->operand_count / 2;
    Member *members = ARENA_ARRAY(evaluator->arena, Member, count);
    for (size_t i = 0; i < count; i++)
        members[i] = (Member){value_text(items[2 * i]), items[2 * i + 1]};
    return value_object(evaluator->arena, members, count);
}

static Value invert(Evaluator *evaluator, const Node *node, Value subject) {
    Value truth = gap_unless_boolean(evaluator->trace, node->subject, subject);
    return gap_exists(truth) ? truth : value_boolean(!truth.boolean);
}

// `decisive` is what settles it from either side: false for `and`, true for `or`.
static Value connect(Evaluator *evaluator, const Node *node, Value subject, bool decisive) {
    Value left = gap_unless_boolean(evaluator->trace, node->subject, subject);
    if (gap_exists(left) ? gap_is(left, GAP_ERROR) : left.boolean == decisive)
        return left;
    const Node *operand = node->operands[0];
    Value right =
        gap_unless_boolean(evaluator->trace, operand, evaluator_value(evaluator, operand));
    return !gap_exists(right) && right.boolean == decisive ? right : gap_worse(left, right);
}

static Value take_step(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    if (node->is_tallied && tallies_of(evaluator) && cursor->value.kind == VALUE_LIST)
        return tally_step(evaluator, node, cursor->value);
    switch ((Op)node->op) {
    case OP_LITERAL:
        return node->literal;
    case OP_NAME:
        return look_up(evaluator, node, cursor);
    case OP_IT:
        cursor->place = evaluator->element->place;
        return evaluator->element->value;
    case OP_LIST:
    case OP_OBJECT:
        return build_collection(evaluator, node);
    case OP_FIELD:
        return access_field(evaluator, node, cursor, node->key);
    case OP_INDEX:
        return access_index(evaluator, node, cursor);
    case OP_SLICE:
        return access_slice(evaluator, node, cursor);
    case OP_WHERE:
    case OP_MAP:
    case OP_ALL:
    case OP_ANY:
    case OP_NONE:
        return loop_step(evaluator, node, cursor);
    case OP_CALL:
        return function_call(evaluator, node, cursor);
    case OP_NEGATE:
        return arithmetic_negate(evaluator, node, cursor->value);
    case OP_ARITHMETIC:
        return arithmetic_step(evaluator, node, cursor);
    case OP_COMPARE:
    case OP_COUNT:
    case OP_IN:
    case OP_CONTAINS:
    case OP_STARTS_WITH:
    case OP_ENDS_WITH:
        return comparison_step(evaluator, node, cursor);
    case OP_MATCHES:
        return match_pattern(evaluator, node, cursor);
    case OP_MATCHES_SCHEMA:
        return match_schema(evaluator, node, cursor);
    case OP_IS:
        return match_type(evaluator, node, cursor->value);
    case OP_NOT:
        return invert(evaluator, node, cursor->value);
    case OP_AND:
    case OP_OR:
        return connect(evaluator, node, cursor->value, node->op == OP_OR);
    }
    __builtin_unreachable();
}

// From `node` up to, and not including, `stop`.
static void advance(Evaluator *evaluator, Cursor *cursor, const Node *node, const Node *stop) {
    for (; node != stop && !gap_is(cursor->value, GAP_ERROR); node = node->next) {
        Value subject = cursor->value;
        ValueSecrecy outer = evaluator->operands;
        evaluator->operands = VALUE_PUBLIC;
        cursor->value = take_step(evaluator, node, cursor);
        if (!evaluator->follows_secrets)
            continue;
        cursor->value = taint_step(evaluator, node, subject, evaluator->operands, cursor->value);
        evaluator->operands = outer;
        if (evaluator->trace)
            reading_note(evaluator->trace, node, cursor);
    }
}

// What it reads is shown once, apart from the lines of the elements.
static Cursor recall(const Evaluator *evaluator, const Node *invariant, Memo *memo) {
    if (!memo->evaluated) {
        Evaluator once = *evaluator;
        once.arena = &memo->arena;
        once.trace = evaluator->root_trace;
        advance(&once, &memo->result, invariant->head, invariant->next);
        memo->result.room = 0;
        memo->evaluated = true;
    }
    return memo->result;
}

Cursor evaluator_follow(Evaluator *evaluator, const Node *last) {
    Cursor cursor = {0};
    const Node *node = last->head;
    if (node->invariant) {
        cursor = recall(evaluator, node->invariant, &evaluator->memos[node->memo - 1]);
        node = node->invariant->next;
    }
    advance(evaluator, &cursor, node, last->next);
    if (evaluator->follows_secrets)
        taint_note_operand(evaluator, cursor.value);
    return cursor;
}
