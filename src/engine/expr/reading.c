#include "expr/reading.h"

#include "base/suggestion.h"
#include "expr/builtin.h"
#include "expr/preview.h"
#include "expr/typo.h"
#include "value/json.h"

// Many failures on one large object must not each search all of it.
enum { MAX_KEYS_OFFERED = 1000 };

void reading_show(Trace *trace, const Node *node, const Cursor *cursor) {
    if (node->op == OP_LITERAL)
        return;
    trace_label(trace, node);
    trace_value(trace, cursor->value, cursor->place);
    trace_end_line(trace, cursor->place);
}

static bool is_worth_showing(const Node *node, const Cursor *cursor) {
    Value value = cursor->value;
    if (gap_exists(value) || (node->next && node_is_access(node->next)))
        return false;
    if (node->op == OP_NAME || node->op == OP_IT || node_is_access(node))
        return true;
    if (node->op == OP_CALL && node->function->traits & FUNCTION_READS_HEADERS)
        return true;
    bool reshaped = cursor->place && cursor->place->reshaped;
    bool is_quantity = KIND(value.kind) & (KINDS_QUANTITY | KIND(VALUE_TIME));
    if (node->op == OP_CALL)
        return is_quantity || (value.kind == VALUE_STRING && !reshaped);
    return node->op == OP_ARITHMETIC && is_quantity &&
           !(node->next && node->next->op == OP_ARITHMETIC);
}

void reading_note(Trace *trace, const Node *node, Cursor *cursor) {
    // The steps that lead to a part of something have moved the place themselves.
    if (node->op > OP_MAP && node->op != OP_CALL)
        cursor->place = NULL;
    if (node->reshaped) {
        Place *place = place_copy(cursor->place, trace->scratch);
        place->reshaped = true;
        cursor->place = place;
    }
    if (is_worth_showing(node, cursor))
        reading_show(trace, node, cursor);
}

// Where the list of keys would not make the slip plain.
static const char *cure_for_key(Value parent, Slice key, Arena *arena) {
    Slice rest = key;
    Slice minuend = slice_split(&rest, '-');
    if (rest.data && value_field(parent, minuend, arena).kind == VALUE_NUMBER)
        return "; subtraction needs a space on each side of the -";
    Value keys = builtin_first_keys_of(parent, MAX_KEYS_OFFERED, arena);
    Suggestion suggestion = {.typed = key};
    for (uint32_t i = 0; keys.len > TRACE_MAX_NAMED && i < keys.len; i++)
        suggestion_offer(&suggestion, value_text(keys.items[i]));
    return suggestion_words(&suggestion, arena);
}

static Value report_missing(Trace *trace, const Node *node, const Cursor *parent,
                            const char *words) {
    return gap_report(trace, parent->place, GAP_MISSING, "%.*s is absent; %.*s %s",
                      SLICE_ARG(node->text), SLICE_ARG(node->subject->text), words);
}

// Whether the key's absence could have passed for an answer. Elsewhere has() is no cure.
static bool may_be_optional(const Evaluator *evaluator, const Node *node) {
    const Node *next = node->next;
    return evaluator->element || !next || next->op != OP_COMPARE ||
           next->operands[0]->op != OP_LITERAL || node_is_literal(next->operands[0], VALUE_NIL);
}

static Value report_typo(Evaluator *evaluator, const Node *node, const Cursor *parent,
                         Slice meant) {
    Trace *trace = evaluator->trace;
    if (!trace)
        return gap_with_cause(GAP_MISTAKE, NULL);
    Buffer words = {0};
    preview_write_keys(&words, parent->value, trace->scratch);
    buffer_append_text(&words, typo_question(meant, trace->scratch));
    if (may_be_optional(evaluator, node)) {
        buffer_format(&words, " If not, test has(%.*s, ", SLICE_ARG(node->subject->text));
        json_write_string(&words, node->key);
        buffer_append_text(&words, ") first");
    }
    return gap_report(trace, parent->place, GAP_MISTAKE, "%.*s is absent; %.*s has %s",
                      SLICE_ARG(node->text), SLICE_ARG(node->subject->text),
                      buffer_finish(&words, trace->scratch).data);
}

Value reading_missing_key(Evaluator *evaluator, const Node *node, const Cursor *parent, Slice key) {
    // A key that is computed is data, such as an id, which nobody typed.
    if (node->op == OP_FIELD) {
        Slice meant = typo_find_key(parent->value, key, evaluator->arena);
        if (meant.len)
            return report_typo(evaluator, node, parent, meant);
    }
    Trace *trace = evaluator->trace;
    if (!trace)
        return gap_with_cause(GAP_MISSING, NULL);
    if (name_find(key) < NAME_RESPONSE && place_is_response(parent->value))
        return report_missing(trace, node, parent, "got no response");
    if (parent->value.kind == VALUE_NIL)
        return report_missing(trace, node, parent, "is nil");
    Buffer words = {0};
    buffer_append_text(&words, "has ");
    preview_write_keys(&words, parent->value, trace->scratch);
    buffer_append_text(&words, cure_for_key(parent->value, key, trace->scratch));
    return report_missing(trace, node, parent, buffer_finish(&words, trace->scratch).data);
}

Value reading_missing_position(Trace *trace, const Node *node, const Cursor *parent,
                               size_t length) {
    if (!trace)
        return gap_with_cause(GAP_MISSING, NULL);
    if (parent->value.kind == VALUE_NIL)
        return report_missing(trace, node, parent, "is nil");
    const char *unit = parent->value.kind == VALUE_LIST     ? "element"
                       : parent->value.kind == VALUE_STRING ? "character"
                                                            : "byte";
    Slice words =
        arena_format(trace->scratch, "has %zu %s%s", length, unit, length == 1 ? "" : "s");
    return report_missing(trace, node, parent, words.data);
}

static bool is_not_json(const Cursor *cursor) {
    return cursor->value.kind == VALUE_STRING && cursor->value.flags & VALUE_NOT_JSON;
}

static Value report_not_json(Evaluator *evaluator, const Place *place) {
    Arena *arena = evaluator->arena;
    Value headers = {0};
    if (place && place->owner.kind == VALUE_LAZY)
        headers = value_field(place->owner, slice_of(name_text(NAME_HEADERS)), arena);
    else if (place && place->in_body)
        headers = evaluator->scope->lookup(evaluator->scope, NAME_HEADERS, arena);
    Value type = value_field(headers, SLICE("content-type"), arena);
    Slice evidence = SLICE("");
    if (headers.kind == VALUE_OBJECT)
        evidence = arena_format(arena, " (Content-Type \"%.*s\")", SLICE_ARG(value_text(type)));
    return gap_report(evaluator->trace, place, GAP_ERROR,
                      "the response body was not JSON%s, so body has no fields", evidence.data);
}

void reading_note_not_json(Evaluator *evaluator, const Cursor *cursor) {
    if (evaluator->trace && is_not_json(cursor))
        report_not_json(evaluator, cursor->place);
}

static const char *cure_for_parts(const Node *node, Value parent) {
    bool is_list = parent.kind == VALUE_LIST;
    if (node->op != OP_FIELD || (!is_list && parent.kind != VALUE_STRING))
        return "";
    if (slice_is(node->key, "length") || slice_is(node->key, "size") ||
        slice_is(node->key, "count"))
        return "; its length is len(…)";
    return is_list ? "; pick an element with [0], or go through them with all (…) or map (…)" : "";
}

Value reading_no_parts(Evaluator *evaluator, const Node *node, const Cursor *parent, bool by_key) {
    if (!evaluator->trace)
        return gap_with_cause(GAP_ERROR, NULL);
    if (is_not_json(parent))
        return report_not_json(evaluator, parent->place);
    reading_show(evaluator->trace, node->subject, parent);
    return gap_report(evaluator->trace, parent->place, GAP_ERROR, "%.*s is %s, so it has no %s%s",
                      SLICE_ARG(node->subject->text), gap_kind_words(parent->value),
                      by_key ? "fields" : "elements", cure_for_parts(node, parent->value));
}
