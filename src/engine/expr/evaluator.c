#include "expr/evaluator.h"

#include "expr/function.h"
#include "expr/operators.h"
#include "secrets/secret_name.h"

// A shorter piece of a secret gives nothing away, and ordinary text would often match it.
enum { MIN_PIECE_SIZE = 4 };

static ValueSecrecy taint_of(const Scope *scope, Value value) {
    if (value.secrecy)
        return (ValueSecrecy)value.secrecy;
    bool has_text = KIND(value.kind) & (KINDS_TEXT | KIND(VALUE_NUMBER));
    bool is_secret = value.flags & VALUE_CREDENTIAL || (has_text && scope && scope->is_secret &&
                                                        scope->is_secret(scope, value_text(value)));
    return is_secret ? VALUE_HOLDS_SECRET : VALUE_PUBLIC;
}

// Counts the value among the operands of the step in hand.
static void taint_note_operand(Evaluator *evaluator, Value value) {
    ValueSecrecy mark = taint_of(evaluator->scope, value);
    if (mark > evaluator->operands)
        evaluator->operands = mark;
}

static Value take_part(const Evaluator *evaluator, Slice key, Value whole, Value part) {
    if (!part.secrecy && whole.secrecy && !is_absent(part))
        part.secrecy = VALUE_HOLDS_SECRET;
    return secret_value_under(key, part, evaluator->arena);
}

static bool passes_on(const Function *function) {
    return function->traits & (FUNCTION_RAW | FUNCTION_CHOOSES) ||
           function->body == builtin_default;
}

// Whether it or some part of it is a secret, or stands under a secret's name.
static bool holds_secret(const Evaluator *evaluator, Value value) {
    if (taint_of(evaluator->scope, value))
        return true;
    value = value_force(value, evaluator->arena);
    for (size_t i = 0; i < value_child_count(value); i++) {
        if (secret_name_is(value_child_key(value, i)) ||
            holds_secret(evaluator, value_child(value, i)))
            return true;
    }
    return false;
}

// Whether a function that gave `value` read a secret in its first argument. One that gives a list
// for a list, as sorted does, keeps the marks of the elements.
static bool reads_secret(const Evaluator *evaluator, Value subject, Value value) {
    const bool has_parts = KIND(subject.kind) & (KINDS_OBJECT | KIND(VALUE_LIST));
    return (!has_parts || KIND(value.kind) & KINDS_TEXT) && holds_secret(evaluator, subject);
}

static Value call(const Evaluator *evaluator, const Node *node, Value subject,
                  ValueSecrecy operands, Value value) {
    if (node->function->traits & FUNCTION_READS_HEADERS)
        return secret_value_under(value_text_or_empty(subject), value, evaluator->arena);
    if (passes_on(node->function) || (!operands && !reads_secret(evaluator, subject, value)))
        return value;
    // What json() or jwt() finds in a secret is often a plain word, such as a role.
    bool is_piece = node->function->traits & FUNCTION_RESHAPES;
    return secret_value_mark(value, is_piece ? MIN_PIECE_SIZE : SECRET_MIN_INFERRED_SIZE,
                             evaluator->arena);
}

// The value that a node made of `subject`, with the marks that it takes from its name and from
// what it was made of. `operands` is the highest mark among its other inputs.
static Value taint_step(const Evaluator *evaluator, const Node *node, Value subject,
                        ValueSecrecy operands, Value value) {
    bool is_text = KIND(value.kind) & KINDS_TEXT;
    switch ((Op)node->op) {
    case OP_FIELD:
        return take_part(evaluator, node->key, subject, value);
    case OP_INDEX: {
        bool has_key = node_is_literal(node->operands[0], VALUE_STRING);
        return take_part(evaluator, has_key ? value_text(node->operands[0]->literal) : SLICE(""),
                         subject, value);
    }
    case OP_SLICE:
        return is_text && taint_of(evaluator->scope, subject)
                   ? secret_value_mark(value, MIN_PIECE_SIZE, evaluator->arena)
                   : value;
    case OP_CALL:
        return call(evaluator, node, subject, operands, value);
    case OP_ARITHMETIC:
        // A secret that is known is found in the joined text as it is.
        if (is_text) {
            ValueSecrecy left = taint_of(evaluator->scope, subject);
            value.secrecy = (uint8_t)(left > operands ? left : operands);
        }
        return value;
    default:
        return value;
    }
}

Memo *evaluator_new_memos(const Expr *expr, Arena *arena) {
    Memo *memos = expr->memo_count ? ARENA_ARRAY(arena, Memo, expr->memo_count) : NULL;
    for (uint32_t i = 0; i < expr->memo_count; i++)
        arena_free_with(&memos[i].arena, arena);
    return memos;
}

Evaluator evaluator_start(const Expr *expr, const Scope *scope, EvalState *state, Arena *arena,
                          Trace *trace) {
    state->turns = 0;
    return (Evaluator){.scope = scope,
                       .source = expr->facts.source.data,
                       .state = state,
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
    return absence_report(evaluator->trace, NULL, ABSENT_ERROR, "%.*s: %s", SLICE_ARG(node->text),
                          words);
}

Value evaluator_fail_too_long(Evaluator *evaluator, const Node *node) {
    Slice words = arena_format(evaluator->arena, "the result is over the limit of %d MiB",
                               EVALUATOR_MAX_TEXT_MIB);
    return evaluator_fail(evaluator, node, words.data);
}

Value evaluator_bound(Evaluator *evaluator, const Node *node, Value value, ValueLimits measure) {
    const char *limit = value_limits_exceeded(value, measure);
    if (!limit)
        return value;
    Slice words = arena_format(evaluator->arena, "the result is over the limit of %s", limit);
    return evaluator_fail(evaluator, node, words.data);
}

static Value look_up(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    Value value = evaluator->scope->lookup(evaluator->scope, node->name, evaluator->arena);
    if (evaluator->trace)
        cursor->place = place_of_name(node->name, evaluator->trace->scratch);
    if (!is_absent(value))
        return value;
    if (absence_is(value, ABSENT_ERROR))
        return evaluator_fail(evaluator, node, absence_cause(value));
    return absence_report(evaluator->trace, NULL, ABSENT_UNKNOWN, "%s is absent%s%s",
                          name_text(node->name), absence_cause(value) ? "; " : "",
                          absence_cause(value) ? absence_cause(value) : "");
}

static Value build_collection(Evaluator *evaluator, const Node *node) {
    Value *items = ARENA_ARRAY(evaluator->arena, Value, node->operand_count);
    for (uint32_t i = 0; i < node->operand_count; i++) {
        items[i] = evaluator_value(evaluator, node->operands[i]);
        if (items[i].kind != VALUE_NIL && absence_follows_from(items[i]))
            return absence_from(evaluator->trace, node->operands[i], items[i]);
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
    Value truth = absence_unless_boolean(evaluator->trace, node->subject, subject);
    return is_absent(truth) ? truth : value_boolean(!truth.boolean);
}

// `decisive` is what settles it from either side: false for `and`, true for `or`.
static Value connect(Evaluator *evaluator, const Node *node, Value subject, bool decisive) {
    Value left = absence_unless_boolean(evaluator->trace, node->subject, subject);
    if (is_absent(left) ? absence_is(left, ABSENT_ERROR) : left.boolean == decisive)
        return left;
    const Node *operand = node->operands[0];
    Value right =
        absence_unless_boolean(evaluator->trace, operand, evaluator_value(evaluator, operand));
    return !is_absent(right) && right.boolean == decisive ? right : absence_worse(left, right);
}

static Value take_step(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    if (node->accumulates && accumulators_of(evaluator) && cursor->value.kind == VALUE_LIST)
        return accumulator_step(evaluator, node, cursor->value);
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
    for (; node != stop && !absence_is(cursor->value, ABSENT_ERROR); node = node->next) {
        Value subject = cursor->value;
        ValueSecrecy outer = evaluator->operands;
        evaluator->operands = VALUE_PUBLIC;
        cursor->value = take_step(evaluator, node, cursor);
        if (!evaluator->follows_secrets)
            continue;
        cursor->value = taint_step(evaluator, node, subject, evaluator->operands, cursor->value);
        evaluator->operands = outer;
        if (evaluator->trace)
            access_note(evaluator->trace, node, cursor);
    }
    cursor->value.flags &= (uint8_t)~VALUE_SCRATCH;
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
