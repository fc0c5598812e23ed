#include "secrets/secret_value.h"

typedef struct {
    size_t min_size;
    Arena *arena;
} Marking;

static Value mark(const Marking *marking, Slice name, Value value);

static Value mark_list(const Marking *marking, Slice name, Value list) {
    Value *items = ARENA_COPY_ARRAY(marking->arena, list.items, list.len);
    for (size_t i = 0; i < list.len; i++) {
        if (items[i].kind != VALUE_STRING || slice_equal(name, SECRET_NAME_ALL) ||
            secret_name_fits_element(value_text(items[i])))
            items[i] = mark(marking, name, items[i]);
    }
    list.items = items;
    return list;
}

static Value mark_object(const Marking *marking, Slice name, Value object) {
    Member *members = ARENA_COPY_ARRAY(marking->arena, object.members, object.len);
    for (size_t i = 0; i < object.len; i++)
        members[i].value = mark(marking, secret_name_below(name, members[i].key), members[i].value);
    Value marked = value_object(marking->arena, members, object.len);
    marked.flags |= object.flags & (VALUE_CASELESS | VALUE_SORTED);
    return marked;
}

static Value mark(const Marking *marking, Slice name, Value value) {
    bool is_all = slice_equal(name, SECRET_NAME_ALL);
    CredentialLayout layout = is_all ? CREDENTIAL_WHOLE : credential_layout(name);
    if (layout == CREDENTIAL_NONE)
        return value;
    if (value.kind == VALUE_LIST)
        return mark_list(marking, name, value);
    if (value.kind == VALUE_OBJECT)
        return mark_object(marking, name, value);
    bool is_text = value.kind == VALUE_STRING || value.kind == VALUE_BYTES;
    bool is_pin =
        value.kind == VALUE_NUMBER && !is_all && secret_name_fits_number(value_text(value));
    // One that has a mark is known already, and its name adds nothing.
    if ((is_text || is_pin) && (is_all ? value.secrecy != VALUE_IS_SECRET : !value.secrecy))
        value.secrecy = layout == CREDENTIAL_WHOLE && value.len >= marking->min_size
                            ? VALUE_IS_SECRET
                            : VALUE_HOLDS_SECRET;
    return value;
}

Value secret_value_mark(Value value, size_t min_size, Arena *arena) {
    return mark(&(Marking){min_size, arena}, SECRET_NAME_ALL, value);
}

Value secret_value_under(Slice name, Value value, Arena *arena) {
    return mark(&(Marking){SECRET_MIN_INFERRED_SIZE, arena}, name, value);
}

bool secret_value_is_within(Value value) {
    for (size_t i = 0; i < value_child_count(value); i++) {
        if ((value.kind == VALUE_OBJECT && secret_name_is(value.members[i].key)) ||
            secret_value_is_within(value_child(value, i)))
            return true;
    }
    return value.secrecy || value.flags & VALUE_CREDENTIAL;
}
