#include "value/yaml_map.h"

#include "base/table.h"
#include "value/json.h"

enum { FEW_KEYS = 12 };

// Only a large map pays for a table.
typedef struct {
    const YamlNode *few[FEW_KEYS];
    size_t few_count;
    Table rest;
} KeySet;

// Returns the earlier key with the same text, or else adds this one.
static const YamlNode *add_key(KeySet *keys, const YamlNode *key) {
    if (key->kind != NODE_SCALAR)
        return NULL;
    Slice text = yaml_node_text(key);
    for (size_t i = 0; i < keys->few_count; i++) {
        if (slice_equal(yaml_node_text(keys->few[i]), text))
            return keys->few[i];
    }
    if (keys->few_count < FEW_KEYS) {
        keys->few[keys->few_count++] = key;
        return NULL;
    }
    const TableSlot *slot = table_find(&keys->rest, text);
    if (slot)
        return slot->constant;
    table_add(&keys->rest, text)->constant = key;
    return NULL;
}

static bool is_merge(const YamlNode *key) {
    return key->kind == NODE_SCALAR && !(key->flags & (NODE_QUOTED | NODE_BLOCK)) &&
           slice_is(yaml_node_text(key), "<<");
}

static Error repeat_fault(const YamlNode *key, const YamlNode *first, Arena *arena) {
    Buffer message = {0};
    buffer_append_text(&message, "duplicate key ");
    json_write_string(&message, yaml_node_text(key));
    buffer_format(&message, "; it is first set on line %u", first->line);
    return (Error){.message = buffer_finish(&message, arena), .line = key->line};
}

typedef VECTOR(YamlPair) Pairs;

static void inherit(Pairs *pairs, KeySet *keys, const YamlNode *source) {
    for (size_t i = 0; i < source->len; i++) {
        YamlPair pair = source->pairs[i];
        pair.key.flags |= NODE_SHARED;
        pair.value.flags |= NODE_SHARED;
        if (!add_key(keys, &source->pairs[i].key))
            VECTOR_PUSH(pairs, pair);
    }
}

// The map's own keys win, wherever they stand, and then the earlier source.
static void merge(YamlNode *map, KeySet *keys, Arena *arena, YamlDocument *document) {
    Pairs pairs = {0};
    for (const YamlPair *pair = map->pairs; pair < map->pairs + map->len; pair++) {
        if (!is_merge(&pair->key)) {
            VECTOR_PUSH(&pairs, *pair);
            continue;
        }
        bool several = pair->value.kind == NODE_LIST;
        const YamlNode *sources = several ? pair->value.items : &pair->value;
        for (size_t i = 0; i < (several ? pair->value.len : 1); i++) {
            if (sources[i].kind == NODE_MAP)
                inherit(&pairs, keys, &sources[i]);
            else
                VECTOR_PUSH(&document->faults,
                            (Error){.message = SLICE("<< takes a map or a list of maps"),
                                    .line = pair->key.line});
        }
    }
    map->pairs = ARENA_COPY_ARRAY(arena, pairs.items, pairs.count);
    map->len = (uint32_t)pairs.count;
    VECTOR_FREE(&pairs);
}

void yaml_map_build(YamlNode *map, const YamlNode *nodes, size_t count, Arena *arena,
                    YamlDocument *document) {
    KeySet keys; // zeroing `few` would cost as much as the rest of a small map
    keys.few_count = 0;
    keys.rest = (Table){0};
    YamlPair *pairs = arena_alloc(arena, count / 2 * sizeof *pairs);
    bool merges = false;
    map->pairs = pairs;
    map->len = 0;
    for (const YamlNode *key = nodes; key < nodes + count; key += 2) {
        const YamlNode *first = add_key(&keys, key);
        if (first)
            VECTOR_PUSH(&document->faults, repeat_fault(key, first, arena));
        else
            pairs[map->len++] = (YamlPair){key[0], key[1]};
        merges |= is_merge(key);
    }
    if (merges)
        merge(map, &keys, arena, document);
    table_free(&keys.rest);
}
