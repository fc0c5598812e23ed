#include "expr/taint.h"

#include "expr/builtin.h"
#include "expr/function.h"
#include "secrets/secret_value.h"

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

void taint_note_operand(Evaluator *evaluator, Value value) {
    ValueSecrecy mark = taint_of(evaluator->scope, value);
    if (mark > evaluator->operands)
        evaluator->operands = mark;
}

static Value take_part(const Evaluator *evaluator, Slice key, Value whole, Value part) {
    if (!part.secrecy && whole.secrecy && !gap_exists(part))
        part.secrecy = VALUE_HOLDS_SECRET;
    return secret_value_under(key, part, evaluator->arena);
}

static bool passes_on(const Function *function) {
    return function->traits & FUNCTION_RAW || function->body == builtin_default;
}

// Whether a function that gave `value` read a secret in its first argument. One that gives a list
// for a list, as sorted does, keeps the marks of the elements.
static bool reads_secret(const Scope *scope, Value subject, Value value) {
    if (subject.kind != VALUE_LIST && subject.kind != VALUE_OBJECT)
        return taint_of(scope, subject);
    if (!(KIND(value.kind) & KINDS_TEXT))
        return false;
    return secret_value_is_within(subject);
}

static Value call(const Evaluator *evaluator, const Node *node, Value subject,
                  ValueSecrecy operands, Value value) {
    if (node->function->traits & FUNCTION_READS_HEADERS)
        return secret_value_under(value_spelling(subject), value, evaluator->arena);
    if (passes_on(node->function) || (!operands && !reads_secret(evaluator->scope, subject, value)))
        return value;
    // What json() or jwt() finds in a secret is often a plain word, such as a role.
    bool is_piece = node->function->traits & FUNCTION_RESHAPES;
    return secret_value_mark(value, is_piece ? MIN_PIECE_SIZE : SECRET_MIN_INFERRED_SIZE,
                             evaluator->arena);
}

Value taint_step(const Evaluator *evaluator, const Node *node, Value subject, ValueSecrecy operands,
                 Value value) {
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

void taint_report(const Evaluation *evaluation, Value value) {
    if (evaluation->secrets)
        secret_list_add_marked(evaluation->secrets, value);
    if (evaluation->highest_mark && value.secrecy > *evaluation->highest_mark)
        *evaluation->highest_mark = (ValueSecrecy)value.secrecy;
}
