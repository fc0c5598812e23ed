#include "record/answer.h"

#include "expr/absence.h"

typedef struct {
    Lazy lazy;
    Answer answer;
} LazyResponse;

AnswerType answer_type_bare;

void answer_type_declare(AnswerType *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        Name name = name_declare(type->fields[i].name, type->fields[i].traits);
        type->names |= NAME_BIT(name);
        type->indexes[name] = (uint8_t)i;
    }
    type->names |= NAME_BIT(name_declare("duration", FIELD_IS_DURATION | FIELD_ALWAYS_KNOWN));
}

Value answer_type_keys(const AnswerType *type, bool with_item, Arena *arena) {
    Value *keys = ARENA_ARRAY(arena, Value, (size_t)__builtin_popcountll(type->names) + 1);
    size_t count = 0;
    for (NameSet rest = type->names; rest; rest &= rest - 1)
        keys[count++] = value_string(slice_of(name_text(names_first(rest))));
    keys[count] = value_string(SLICE(ANSWER_ITEM_KEY));
    return value_list(keys, count + with_item);
}

Slice answer_cut_words(size_t cap, Arena *arena) {
    return arena_format(
        arena,
        "the body was cut at the %zu MiB cap; to check only its start, also assert truncated",
        cap >> 20);
}

static const Part *find_cut(const Transcript *transcript) {
    for (size_t i = 0; i < transcript->part_count; i++)
        if (transcript->parts[i].truncated)
            return &transcript->parts[i];
    return NULL;
}

bool answer_is_cut(const Answer *answer) {
    return find_cut(answer->transcript) != NULL;
}

static Value duration_value(const Timing *timing, Arena *arena) {
    Member members[PHASE_COUNT];
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase];
        members[phase].key = slice_of(phase_name(phase));
        members[phase].value = length == PHASE_NOT_APPLICABLE ? value_of_kind(VALUE_NOT_APPLICABLE)
                                                              : value_duration(length);
    }
    return value_object(arena, members, PHASE_COUNT);
}

static Value response_field(const Lazy *lazy, Slice key, Arena *arena) {
    const Answer *answer = &((const LazyResponse *)lazy)->answer;
    Name name = name_find(key);
    if (name < NAME_RESPONSE)
        return answer_field(answer, name, arena);
    return answer->item && slice_is(key, ANSWER_ITEM_KEY) ? *answer->item : (Value){0};
}

static Value response_keys(const Lazy *lazy, Arena *arena) {
    const Answer *answer = &((const LazyResponse *)lazy)->answer;
    return answer_type_keys(answer->type, answer->item != NULL, arena);
}

static Value whole_value(const Answer *answer, Arena *arena) {
    static const LazyType type = {response_field, response_keys, .is_response = true};
    LazyResponse *lazy = ARENA_NEW(arena, LazyResponse);
    *lazy = (LazyResponse){{&type}, *answer};
    return value_lazy(&lazy->lazy);
}

Value answer_field(const Answer *answer, Name name, Arena *arena) {
    const Transcript *transcript = answer->transcript;
    if (name == NAME_RESPONSE)
        return whole_value(answer, arena);
    if (!(answer->type->names & NAME_BIT(name)) ||
        (!transcript->outcome.came && !name_has(name, FIELD_ALWAYS_KNOWN)))
        return (Value){0};
    if (name_has(name, FIELD_IS_DURATION))
        return duration_value(&transcript->timing, arena);
    if (name_has(name, FIELD_IS_CONTENT) && answer_refuses_body(answer))
        return absence_with_cause(ABSENT_ERROR,
                                  answer_cut_words(find_cut(transcript)->body.size, arena).data);
    if (name_has(name, FIELD_IS_CONTENT) && transcript->failure.kind != FAILURE_NONE)
        return (Value){0};
    return answer->type->field(answer, answer->type->indexes[name], arena);
}

void answer_build_body(Answer *answer, NameSet names, Arena *arena) {
    names &= answer->type->names & names_with(FIELD_IS_JSON);
    if (names && is_absent(answer->body))
        answer->body = answer_field(answer, names_first(names), arena);
}

Value answer_header_values(const Answer *answer, Slice header, Arena *arena) {
    Fields headers = transcript_response(answer->transcript)->fields;
    Value *values = arena_alloc(arena, headers.count * sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_equal_caseless(headers.items[i].name, header))
            values[count++] = value_string(headers.items[i].value);
    }
    return value_list(values, count);
}
