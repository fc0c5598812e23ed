#include "value/yaml_node.h"

#include "base/buffer.h"
#include "base/table.h"
#include "value/json.h"
#include "value/number.h"

#include <gmp.h>

const YamlPair *yaml_node_find_pair(const YamlNode *map, Slice key) {
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->len; i++) {
        const YamlPair *pair = &map->pairs[i];
        if (pair->key.kind == NODE_SCALAR && slice_equal(yaml_node_text(&pair->key), key))
            return pair;
    }
    return NULL;
}

const YamlNode *yaml_node_find(const YamlNode *map, Slice key) {
    const YamlPair *pair = yaml_node_find_pair(map, key);
    return pair ? &pair->value : NULL;
}

// A plain scalar as the core schema reads a number.
typedef struct {
    enum { NUMERAL_NONE, NUMERAL_DECIMAL, NUMERAL_RADIX, NUMERAL_NOT_FINITE } form;
    bool negative;
    int radix;
    Slice whole, fraction, exponent; // the last with its letter
} Numeral;

static bool is_one_of(Slice text, const char *lower, const char *title, const char *upper) {
    return slice_is(text, lower) || slice_is(text, title) || slice_is(text, upper);
}

static Numeral read_radix(Slice text) {
    Numeral numeral = {.radix = text.data[1] == 'x' ? 16 : 8};
    text = slice_skip(text, 2);
    numeral.whole =
        slice_consume_any(&text, numeral.radix == 16 ? "0123456789abcdefABCDEF" : "01234567");
    numeral.form = numeral.whole.len && !text.len ? NUMERAL_RADIX : NUMERAL_NONE;
    return numeral;
}

static Numeral read_numeral(Slice text) {
    if (slice_starts_with(text, SLICE("0x")) || slice_starts_with(text, SLICE("0o")))
        return read_radix(text);
    const char sign = slice_at(text, 0);
    const bool has_sign = slice_consume_one_of(&text, "+-");
    if (is_one_of(text, ".inf", ".Inf", ".INF") ||
        (!has_sign && is_one_of(text, ".nan", ".NaN", ".NAN")))
        return (Numeral){.form = NUMERAL_NOT_FINITE};
    Numeral numeral = {.negative = sign == '-', .whole = slice_consume_digits(&text)};
    if (slice_consume_one_of(&text, "."))
        numeral.fraction = slice_consume_digits(&text);
    numeral.exponent = text;
    if (slice_consume_one_of(&text, "eE")) {
        slice_consume_one_of(&text, "+-");
        if (!slice_consume_digits(&text).len)
            return numeral;
    }
    if (!text.len && (numeral.whole.len || numeral.fraction.len))
        numeral.form = NUMERAL_DECIMAL;
    return numeral;
}

ValueKind yaml_node_type(const YamlNode *node) {
    if (node->kind != NODE_SCALAR)
        return node->kind == NODE_LIST ? VALUE_LIST : VALUE_OBJECT;
    if (node->flags & (NODE_QUOTED | NODE_BLOCK))
        return VALUE_STRING;
    Slice text = yaml_node_text(node);
    if (text.len == 0 || slice_is(text, "~") || is_one_of(text, "null", "Null", "NULL"))
        return VALUE_NIL;
    if (is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE"))
        return VALUE_BOOLEAN;
    return text.data[0] <= '9' && read_numeral(text).form ? VALUE_NUMBER : VALUE_STRING;
}

static void write_radix(Buffer *out, const Numeral *numeral, Arena *arena) {
    mpz_t integer;
    mpz_init_set_str(integer, arena_copy(arena, numeral->whole).data, numeral->radix);
    char *digits = arena_alloc(arena, mpz_sizeinbase(integer, 10) + 2);
    buffer_append_text(out, mpz_get_str(digits, 10, integer));
    mpz_clear(integer);
}

static void write_decimal(Buffer *out, const Numeral *numeral) {
    if (numeral->negative)
        buffer_append_byte(out, '-');
    buffer_append(out, numeral->whole.len ? numeral->whole : SLICE("0"));
    if (numeral->fraction.len)
        buffer_append_byte(out, '.');
    buffer_append(out, numeral->fraction);
    buffer_append(out, numeral->exponent);
}

static bool convert_number(Slice text, Arena *arena, Value *value, Error *error) {
    if (number_scan(text) == text.len) {
        *value = value_of_text(VALUE_NUMBER, arena_copy(arena, text));
        return true;
    }
    Numeral numeral = read_numeral(text);
    if (numeral.form == NUMERAL_NOT_FINITE)
        return error_set(error, arena, "JSON has no number %.*s; quote it to make it a string",
                         SLICE_ARG(text));
    if (numeral.form == NUMERAL_DECIMAL && numeral.whole.len > 1 && numeral.whole.data[0] == '0')
        return error_set(error, arena,
                         "the number %.*s has a leading zero; quote it to make it a string",
                         SLICE_ARG(text));
    if (numeral.form == NUMERAL_RADIX && numeral.whole.len > NUMBER_MAX_DIGITS)
        return error_set(error, arena, "a number in base %d is over the limit of %d digits",
                         numeral.radix, NUMBER_MAX_DIGITS);
    Buffer out = {0};
    if (numeral.form == NUMERAL_RADIX)
        write_radix(&out, &numeral, arena);
    else
        write_decimal(&out, &numeral);
    *value = value_of_text(VALUE_NUMBER, buffer_finish(&out, arena));
    return true;
}

static bool fail_at(const YamlNode *node, Error *error) {
    error->line = node->line;
    return false;
}

static bool check_untagged(const YamlNode *node, Arena *arena, Error *error) {
    if (!(node->flags & NODE_TAGGED))
        return true;
    error_set(error, arena, "unknown YAML tag; quote a value that starts with !");
    return fail_at(node, error);
}

static bool convert_pair(const YamlPair *pair, Arena *arena, Member *member, Error *error) {
    if (pair->key.kind != NODE_SCALAR) {
        error_set(error, arena,
                  "a key cannot be a list or a map; quote a value that starts with {{");
        return fail_at(&pair->key, error);
    }
    member->key = arena_copy(arena, yaml_node_text(&pair->key));
    return check_untagged(&pair->key, arena, error) &&
           yaml_node_value(&pair->value, arena, &member->value, error);
}

static bool convert_map(const YamlNode *map, Arena *arena, Value *value, Error *error) {
    Member *members = MEMORY_ARRAY(Member, map->len);
    bool converted = true;
    for (size_t i = 0; converted && i < map->len; i++)
        converted = convert_pair(&map->pairs[i], arena, &members[i], error);
    if (converted)
        *value = value_object(arena, members, map->len);
    free(members);
    return converted;
}

static bool convert_list(const YamlNode *list, Arena *arena, Value *value, Error *error) {
    Value *items = ARENA_ARRAY(arena, Value, list->len);
    for (size_t i = 0; i < list->len; i++) {
        if (!yaml_node_value(&list->items[i], arena, &items[i], error))
            return false;
    }
    *value = value_list(items, list->len);
    return true;
}

bool yaml_node_value(const YamlNode *node, Arena *arena, Value *value, Error *error) {
    if (!check_untagged(node, arena, error))
        return false;
    switch (yaml_node_type(node)) {
    case VALUE_OBJECT:
        return convert_map(node, arena, value, error);
    case VALUE_LIST:
        return convert_list(node, arena, value, error);
    case VALUE_NUMBER:
        return convert_number(yaml_node_text(node), arena, value, error) || fail_at(node, error);
    case VALUE_STRING:
        *value = value_string(arena_copy(arena, yaml_node_text(node)));
        return true;
    case VALUE_BOOLEAN:
        *value = value_boolean(slice_equal_caseless(yaml_node_text(node), SLICE("true")));
        return true;
    default:
        *value = value_of_kind(VALUE_NIL);
        return true;
    }
}

// The pairs of a YAML map, with each key once and `<<` merged.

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
