#include "value/document.h"

#include "base/buffer.h"
#include "base/file.h"
#include "value/json.h"
#include "value/path.h"
#include "value/value.h"
#include "value/yaml_node.h"

static bool read_bytes(Slice path, Arena *arena, Slice *bytes, Error *error) {
    Buffer content = {0};
    if (!file_read(path, FILE_MAX_SIZE, &content, arena, error)) {
        buffer_free(&content);
        return false;
    }
    Blob *blob = blob_adopt(&content);
    blob_release_with(blob, arena);
    return saved_text_decode(blob_bytes(blob), arena, bytes, error);
}

// By its punctuation, because the tree of too many values may not fit in memory.
static size_t count_values(Slice json) {
    size_t count = 1;
    bool in_string = false, has_opened = false;
    for (size_t i = 0; i < json.len; i++) {
        char c = json.data[i];
        if (in_string) {
            i += c == '\\';
            in_string = c != '"';
        } else if (c > ' ') {
            count += c == ',' || (has_opened && c != ']' && c != '}');
            has_opened = c == '[' || c == '{';
            in_string = c == '"';
        }
    }
    return count;
}

// A value and its comma take two bytes, so a smaller file needs no counting.
static bool read_json(Slice bytes, Arena *arena, Value *value, Error *error) {
    if (bytes.len / 2 >= YAML_NODE_MAX_VALUES && count_values(bytes) > YAML_NODE_MAX_VALUES)
        return error_set(error, arena, "it is over the limit of %d million values",
                         YAML_NODE_MAX_VALUES / 1000000);
    return json_parse(bytes, arena, value, error);
}

// Makes a string of each number that JSON lacks, such as 02894 or .inf.
static void quote_odd_numbers(YamlNode *node, Arena *arena) {
    for (size_t i = 0; node->kind != NODE_SCALAR && i < node->len; i++)
        quote_odd_numbers(
            (YamlNode *)(node->kind == NODE_MAP ? &node->pairs[i].value : &node->items[i]), arena);
    if (yaml_node_type(node) == VALUE_NUMBER &&
        !yaml_node_value(node, arena, &(Value){0}, &(Error){0}))
        node->flags |= NODE_QUOTED;
}

static bool parse_yaml(Slice bytes, bool is_api, Arena *arena, Value *value, Error *error) {
    Arena tree = {0};
    YamlDocument document;
    bool read = yaml_node_parse(bytes, &tree, &document, error);
    if (read && document.faults.count) {
        *error = document.faults.items[0];
        read = false;
    }
    if (read && (is_api || yaml_node_find(&document.root, SLICE("openapi")) ||
                 yaml_node_find(&document.root, SLICE("swagger"))))
        quote_odd_numbers(&document.root, &tree);
    if (read)
        read = yaml_node_value(&document.root, arena, value, error);
    else
        error->message = arena_copy(arena, error->message);
    VECTOR_FREE(&document.faults);
    arena_free(&tree);
    return read;
}

bool document_parse_yaml(Slice bytes, Arena *arena, Value *value, Error *error) {
    return parse_yaml(bytes, false, arena, value, error);
}

bool document_is_json(Slice path) {
    return file_has_extension(path, ".json");
}

static bool read_file(Slice path, bool is_api, Arena *arena, Value *value, Error *error) {
    Slice bytes;
    bool is_json = document_is_json(path);
    if (read_bytes(path, arena, &bytes, error) &&
        (is_json ? read_json(bytes, arena, value, error)
                 : parse_yaml(bytes, is_api, arena, value, error)))
        return true;
    error->file = arena_copy(arena, path);
    return false;
}

bool document_read(Slice path, Arena *arena, Value *value, Error *error) {
    return read_file(path, false, arena, value, error);
}

bool document_read_api_part(Slice path, Arena *arena, Value *value, Error *error) {
    return read_file(path, true, arena, value, error);
}

static uint32_t line_in_tree(const YamlNode *node, Slice pointer, Arena *arena) {
    uint32_t line = node->line;
    Slice step;
    while (path_take_step(&pointer, arena, &step)) {
        size_t index = 0;
        const YamlPair *pair = yaml_node_find_pair(node, step);
        if (pair) {
            node = &pair->value;
            line = pair->key.line;
        } else if (node->kind == NODE_LIST && path_step_index(step, node->len, &index)) {
            node = &node->items[index];
            line = node->line;
        } else {
            break;
        }
    }
    return line;
}

static uint32_t line_in_yaml(Slice bytes, Slice pointer, Arena *arena) {
    Error error;
    YamlDocument document = {0};
    uint32_t line = yaml_node_parse(bytes, arena, &document, &error)
                        ? line_in_tree(&document.root, pointer, arena)
                        : 0;
    VECTOR_FREE(&document.faults);
    return line;
}

// The first key, string or number in the value, or NULL.
static const char *first_text(Value value) {
    if (value_has_text(value))
        return value.text;
    if (value.kind == VALUE_OBJECT && value.len)
        return value.members[0].key.data;
    return value.kind == VALUE_LIST && value.len ? first_text(value.items[0]) : NULL;
}

// Keys, strings and numbers are slices of the bytes, unless they have escapes.
static uint32_t line_in_json(Slice bytes, Slice pointer, Arena *arena) {
    Value value;
    Error place;
    if (!json_parse(bytes, arena, &value, &place))
        return 0;
    size_t offset = 0, index = 0;
    for (Slice step; path_take_step(&pointer, arena, &step);) {
        const Member *member = value.kind == VALUE_OBJECT ? object_find(value, step) : NULL;
        if (!member && (value.kind != VALUE_LIST || !path_step_index(step, value.len, &index)))
            break;
        value = member ? member->value : value.items[index];
        uintptr_t at =
            (uintptr_t)(member ? member->key.data : first_text(value)) - (uintptr_t)bytes.data;
        offset = at < bytes.len ? at : offset;
    }
    error_locate(&place, slice_take(bytes, offset));
    return place.line;
}

uint32_t document_line(Slice path, Slice pointer) {
    Arena arena = {0};
    Slice bytes;
    Error error;
    uint32_t line = 0;
    if (read_bytes(path, &arena, &bytes, &error))
        line = document_is_json(path) ? line_in_json(bytes, pointer, &arena)
                                      : line_in_yaml(bytes, pointer, &arena);
    arena_free(&arena);
    return line;
}
