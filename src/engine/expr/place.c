#include "expr/place.h"

#include "secrets/secret_name.h"

static const Place nowhere = {.response = -1};

Place *place_copy(const Place *place, Arena *arena) {
    return arena_duplicate(arena, place ? place : &nowhere, sizeof *place);
}

static void descend(Place *place, Path step, Arena *arena) {
    step.parent = place->path;
    if (place->in_body)
        place->path = arena_duplicate(arena, &step, sizeof step);
    if (step.key.data)
        place->key = secret_name_below(place->key, step.key);
    place->is_responses = false;
    place->origin = (Value){0};
}

const Place *place_of_name(Name name, Arena *arena) {
    Place *place = place_copy(NULL, arena);
    place->in_body = name == NAME_BODY;
    place->is_responses = name == NAME_RESPONSES;
    return place;
}

const Place *place_of_field(const Place *place, Value parent, Slice key, Arena *arena) {
    Place *field = place_copy(place, arena);
    descend(field, (Path){.key = key.data ? key : SLICE("")}, arena);
    if (place_is_response(parent)) {
        field->owner = parent;
        field->in_body = name_find(key) == NAME_BODY;
    }
    return field;
}

static size_t index_in_origin(Value origin, const Value *item) {
    if ((uintptr_t)item - (uintptr_t)origin.items < origin.len * sizeof *item)
        return (size_t)(item - origin.items);
    size_t index = 0;
    while (index + 1 < origin.len &&
           (origin.items[index].kind != item->kind || origin.items[index].len != item->len ||
            origin.items[index].text != item->text))
        index++;
    return index;
}

const Place *place_of_element(const Place *place, Value list, size_t index, Arena *arena) {
    Place *element = place_copy(place, arena);
    if (element->origin.kind == VALUE_LIST)
        index = index_in_origin(element->origin, &list.items[index]);
    if (element->is_responses)
        element->response = (int32_t)index;
    descend(element, (Path){.index = index}, arena);
    return element;
}

const Place *place_of_selection(const Place *place, Value list, Arena *arena) {
    Place *selection = place_copy(place, arena);
    if (selection->origin.kind != VALUE_LIST)
        selection->origin = list;
    return selection;
}

const Place *place_of_result(const Place *place, Slice key, Arena *arena) {
    Place *result = place_copy(NULL, arena);
    result->key = key;
    result->reshaped = place && place->reshaped;
    return result;
}

const Place *place_below(const Place *place, const Path *path, Arena *arena) {
    if (!path)
        return place;
    Place *part = place_copy(place_below(place, path->parent, arena), arena);
    part->in_body &= part->origin.kind != VALUE_LIST;
    descend(part, *path, arena);
    return part;
}

bool place_is_response(Value value) {
    return value.kind == VALUE_LAZY && value.lazy->type->is_response;
}
