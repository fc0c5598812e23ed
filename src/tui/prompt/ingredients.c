#include "tui/prompt/ingredients.h"

#include "value/json.h"

enum { MOST_CHECKED_BYTES = 128 << 10, BYTES_PER_VALUE = 4 };

static void weigh(Value value, Ingredient *ingredient, size_t *weight) {
    bool is_list = value.kind == VALUE_LIST, has_parts = is_list || value.kind == VALUE_OBJECT;
    *weight += BYTES_PER_VALUE + (has_parts || value.kind == VALUE_TIME ? 0 : value.len);
    ingredient->is_credential |= value.flags & VALUE_CREDENTIAL;
    ingredient->is_unchecked |= value.kind == VALUE_LAZY || *weight > MOST_CHECKED_BYTES;
    for (uint32_t i = 0; has_parts && i < value.len && !ingredient->is_unchecked; i++) {
        *weight += is_list ? 0 : value.members[i].key.len;
        weigh(is_list ? value.items[i] : value.members[i].value, ingredient, weight);
    }
}

Ingredient ingredient_of(Value value, Slice key, Arena *arena) {
    Ingredient ingredient = {.key = key.len ? arena_copy(arena, key) : key, .json = SLICE("")};
    size_t weight = 0;
    weigh(value, &ingredient, &weight);
    if (ingredient.is_unchecked)
        return ingredient;
    if (value.kind == VALUE_BYTES)
        value.kind = VALUE_STRING;
    if (value_has_text(value))
        ingredient.text = arena_copy(arena, value_text(value));
    Buffer json = {0};
    json_write(&json, value);
    ingredient.json = buffer_finish(&json, arena);
    return ingredient;
}

static Ingredient read_ingredient(Subject *subject, Slice source, Arena *arena) {
    Error error = {0};
    const Expr *expr = subject_compile(subject, source, arena, &error);
    if (!expr)
        return (Ingredient){.json = SLICE(""), .is_unchecked = true};
    Inspected probe = subject_probe(subject, expr, arena);
    return ingredient_of(probe.value, probe.key, arena);
}

Ingredients ingredients_gather(Subject *subject, const ExprOutline *anatomy, Arena *arena) {
    Ingredient *items = ARENA_ARRAY(arena, Ingredient, anatomy->read_count);
    for (size_t i = 0; i < anatomy->read_count; i++)
        items[i] = read_ingredient(subject, anatomy->reads[i].source, arena);
    return (Ingredients){items, anatomy->read_count};
}

bool ingredient_may_be_secret(const Ingredient *ingredient, Scrubber *scrubber) {
    if (ingredient->is_credential || ingredient->is_unchecked)
        return true;
    Buffer scrubbed = {0};
    scrubber_write_value(scrubber, &scrubbed, ingredient->key, ingredient->json);
    bool differs = !slice_equal(buffer_slice(&scrubbed), ingredient->json);
    buffer_free(&scrubbed);
    return differs;
}

bool ingredients_may_be_secret(Ingredients ingredients, bool only_scalars, Scrubber *scrubber) {
    for (const Ingredient *it = ingredients.items; it < ingredients.items + ingredients.count; it++)
        if ((it->text.len || !only_scalars) && ingredient_may_be_secret(it, scrubber))
            return true;
    return false;
}
