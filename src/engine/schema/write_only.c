#include "schema/write_only.h"

// References may form a loop.
enum { MAX_VISITS = 64 };

// With a key, whether that property of the schema is write-only. Else whether the schema is.
static bool is_write_only(const Schema *schema, const Value *key, unsigned *visits) {
    if (++*visits > MAX_VISITS)
        return false;
    const Properties *properties = &schema->object.properties;
    uint32_t index = key ? value_set_find(&properties->keys, *key) : VALUE_SET_NONE;
    if (index != VALUE_SET_NONE && is_write_only(properties->items[index].schema, NULL, visits))
        return true;
    if (!key && schema->write_only)
        return true;
    const Combination *combination = &schema->combination;
    for (size_t i = 0; i < combination->all.count; i++)
        if (is_write_only(combination->all.items[i], key, visits))
            return true;
    return combination->reference && is_write_only(combination->reference, key, visits);
}

static void drop_required(ObjectRules *rules, const Schema *whole, Arena *arena) {
    Value required = rules->required;
    if (!required.len)
        return;
    Value *kept = ARENA_ARRAY(arena, Value, required.len);
    size_t count = 0;
    for (size_t i = 0; i < required.len; i++)
        if (!is_write_only(whole, &required.items[i], &(unsigned){0}))
            kept[count++] = required.items[i];
    rules->required = value_list(kept, count);
}

void write_only_apply(Schema *schema, Arena *arena) {
    Properties *properties = &schema->object.properties;
    for (size_t i = 0; i < properties->count; i++)
        properties->items[i].write_only =
            is_write_only(properties->items[i].schema, NULL, &(unsigned){0});
    drop_required(&schema->object, schema, arena);
    for (size_t i = 0; i < schema->combination.all.count; i++) {
        Schema *part = (Schema *)schema->combination.all.items[i];
        if (!part->is_prepared)
            drop_required(&part->object, schema, arena);
    }
}
