// The Link header of RFC 8288.
#include "expr/builtin.h"
#include "expr/typo.h"

// Takes what precedes the next ; or , that is outside quotes, and leaves that in `rest`.
static Slice take_parameter(Slice *rest) {
    size_t len = 0;
    for (bool quoted = false; len < rest->len; len++) {
        char c = rest->data[len];
        if (!quoted && (c == ';' || c == ','))
            break;
        quoted ^= c == '"';
        len += quoted && c == '\\';
    }
    Slice parameter = slice_take(*rest, len);
    *rest = slice_skip(*rest, len);
    return parameter;
}

// Takes the parameters of one link, and returns the relations in its first `rel`.
static Slice take_relations(Slice *rest) {
    Slice relations = {0};
    for (take_parameter(rest); slice_starts_with(*rest, SLICE(";"));) {
        *rest = slice_skip(*rest, 1);
        Slice value = take_parameter(rest);
        Slice name = slice_trim(slice_split(&value, '='));
        if (!relations.data && slice_is_caseless(name, "rel"))
            relations = slice_trim(value);
    }
    relations = slice_skip(relations, slice_starts_with(relations, SLICE("\"")));
    return slice_split(&relations, '"');
}

// `meant` gets a relation of which the wanted one is a likely typo.
static bool has_relation(Slice relations, Slice wanted, Slice *meant) {
    while (relations.len) {
        Slice relation = slice_split(&relations, ' ');
        if (slice_equal_caseless(relation, wanted))
            return true;
        if (typo_is_likely(wanted, relation))
            *meant = relation;
    }
    return false;
}

// A last page often has no Link header at all, so a missing one has no such link either.
Value builtin_link(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value header = arguments[0];
    if (gap_exists(header) && !gap_is(header, GAP_MISSING))
        return header;
    Slice rest = gap_follows_from(header) ? SLICE("") : value_text(header), meant = {0};
    for (; (rest = slice_trim(rest)).len; rest = slice_skip(rest, 1)) {
        if (rest.data[0] == ',')
            continue;
        if (rest.data[0] != '<' || !slice_contains(rest, SLICE(">")))
            return evaluator_fail(evaluator, call,
                                  "the text is not a Link header, whose URLs stand in < and >");
        Slice target = slice_skip(slice_split(&rest, '>'), 1);
        if (has_relation(take_relations(&rest), value_text(arguments[1]), &meant))
            return value_string(slice_trim(target));
    }
    if (!meant.len)
        return value_of_kind(VALUE_NIL);
    return gap_report(evaluator->trace, NULL, GAP_MISTAKE, "%.*s finds no link%s",
                      SLICE_ARG(call->text), typo_question(meant, evaluator->arena));
}
