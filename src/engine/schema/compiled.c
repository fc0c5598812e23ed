#include "schema/compiled.h"

#include "value/number.h"

static const struct {
    const char *name, *words;
    TypeSet types;
} type_names[] = {
    {"object", "an object", TYPE_SET_OBJECT},
    {"array", "an array", TYPE_SET_LIST},
    {"string", "a string", TYPE_SET_STRING},
    {"number", "a number", TYPE_SET_NUMBER | TYPE_SET_INTEGER},
    {"integer", "an integer", TYPE_SET_INTEGER},
    {"boolean", "a boolean", 1 << VALUE_BOOLEAN},
    {"null", "null", 1 << VALUE_NIL},
};

TypeSet type_set_named(Suggestion *name) {
    for (size_t i = 0; i < COUNT_OF(type_names); i++)
        if (slice_is(name->typed, type_names[i].name))
            return type_names[i].types;
    for (size_t i = 0; i < COUNT_OF(type_names); i++)
        suggestion_offer(name, slice_of(type_names[i].name));
    return 0;
}

bool type_set_admits(TypeSet types, Value value) {
    return (types & type_set_of(value)) ||
           (value.kind == VALUE_NUMBER && (types & TYPE_SET_INTEGER) &&
            number_is_integer(value_text(value)));
}

const char *type_set_words(TypeSet types, Arena *arena) {
    Buffer words = {0};
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        if (!(types & type_names[i].types & ~TYPE_SET_INTEGER) &&
            (types & TYPE_SET_INTEGER) != type_names[i].types)
            continue;
        types &= (TypeSet)~type_names[i].types;
        if (words.len)
            buffer_append_text(&words, types ? ", " : " or ");
        buffer_append_text(&words, type_names[i].words);
    }
    return buffer_finish(&words, arena).data;
}

const char *type_set_words_of(Value value, Arena *arena) {
    const char *words = type_set_words(type_set_of(value), arena);
    return *words ? words : value_kind_name(value.kind);
}
