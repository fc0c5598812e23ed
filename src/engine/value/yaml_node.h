// One YAML document as a tree that knows its lines and keeps each scalar as it was typed.
// Aliases are followed (their nodes are shared) and `<<` is merged. The node of an alias has the
// place of its anchor.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "value/value.h"

// Each holds once aliases are followed.
enum {
    YAML_NODE_MAX_DEPTH = 256,
    YAML_NODE_MAX_VALUES = 10000000,
    YAML_NODE_MAX_TEXT = 256 << 20,
};

// Only yaml_node_parse_packed makes a NODE_PACKED.
typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP, NODE_PACKED } YamlNodeKind;

typedef enum {
    NODE_QUOTED = 1 << 0,  // a scalar in quotes, or tagged !!str
    NODE_BLOCK = 1 << 1,   // a scalar written with | or >
    NODE_FLOW = 1 << 2,    // a list or map written with [] or {}
    NODE_IN_FLOW = 1 << 3, // stands inside one
    NODE_TAGGED = 1 << 4,  // has a tag outside the core schema, such as `!` or `!body.ok`
    NODE_SHARED = 1 << 5,  // has an anchor, or was reached through an alias or a merge
} YamlNodeFlag;

typedef struct YamlNode YamlNode;
typedef struct YamlPair YamlPair;

enum { YAML_NODE_OFFSET_BITS = 28, YAML_NODE_MAX_OFFSET = (1 << YAML_NODE_OFFSET_BITS) - 1 };

// It fits 24 bytes, because a large document has millions.
struct YamlNode {
    uint64_t kind : 2;  // a YamlNodeKind
    uint64_t flags : 6; // of YamlNodeFlag
    // Byte offsets in the document's source, with any tag and anchor.
    uint64_t start : YAML_NODE_OFFSET_BITS, end : YAML_NODE_OFFSET_BITS;
    uint32_t len;  // bytes, items or pairs
    uint32_t line; // from 1
    union {
        const char *text;
        const YamlNode *items;
        const YamlPair *pairs;
        const struct YamlWord *words;
    };
};

// A key may be a list or a map, as in an unquoted `{{ x }}`, so that a reader can name that trap.
struct YamlPair {
    YamlNode key, value;
};

typedef struct {
    Slice source; // as UTF-8, without a byte order mark; set even where parsing fails
    YamlNode root;
    // Faults that leave a usable tree: a key twice (the first stays) and a `<<` of no map.
    VECTOR(Error) faults;
    struct YamlPack *pack; // or NULL
    bool is_past_limit;    // parsing failed for that, and not for its syntax
} YamlDocument;

// Reads UTF-8 or UTF-16. The tree borrows from `bytes` and the arena; the caller frees `faults`.
// An empty document is an empty plain scalar. False, with a line and a column, on bad syntax, a
// second document, or a limit.
bool yaml_node_parse(Slice bytes, Arena *arena, YamlDocument *document, Error *error);
// The same, but the items of the list under that key of the root are read through yaml_pack.h.
bool yaml_node_parse_packed(Slice bytes, Slice key, Arena *arena, YamlDocument *document,
                            Error *error);

static inline Slice yaml_node_text(const YamlNode *scalar) {
    return (Slice){scalar->text, scalar->len};
}

// The value under a scalar key, by a linear search. NULL if there is none or `map` is no map.
const YamlNode *yaml_node_find(const YamlNode *map, Slice key);
const YamlPair *yaml_node_find_pair(const YamlNode *map, Slice key);

// What YAML 1.2's core schema makes of a node: nil, boolean, number, string, list or object.
ValueKind yaml_node_type(const YamlNode *node);

// A deep copy as a value, which borrows nothing. Numbers keep their digits where JSON can write
// them so, and are respelt otherwise (+1, .5, 0x1F). False, with a line, on a leading zero (the
// message says to quote it), .inf, .nan, an unknown tag or a key that is no scalar.
bool yaml_node_value(const YamlNode *node, Arena *arena, Value *value, Error *error);

// Gives `map` its pairs, in the arena, from the `count` keys and values that alternate in `nodes`.
// What it must leave out goes to the document's faults.
void yaml_map_build(YamlNode *map, const YamlNode *nodes, size_t count, Arena *arena,
                    YamlDocument *document);
