#include "value/yaml_pack.h"

enum { BLOCK_WORDS = 4096, KIND_BITS = 2, KIND_MASK = 0x3, FLAGS_MASK = 0x3f };

// A node in one word, counted from the start of its item. A scalar's text is in the source. Where
// that will not do, the kind is NODE_PACKED and the node follows as it is. The children of a node
// stand together, and after them come those of each child.
typedef struct YamlWord {
    uint8_t kind_and_flags, line;
    uint16_t start, end, len;
} Word;

enum { NODE_WORDS = sizeof(YamlNode) / sizeof(Word) };

// Holds whole items.
typedef struct Block {
    struct Block *next;
    uint32_t end; // of its last item, in the source
    size_t count, capacity;
    Word words[];
} Block;

typedef struct YamlPack {
    Block *first, *last;
    VECTOR(Word) item;               // that is being packed
    uint32_t taken_start, taken_end; // of the latest item that was taken
} YamlPack;

_Static_assert(sizeof(YamlPair) == 2 * sizeof(YamlNode), "a map's children are a list of nodes");

static size_t count_children(const YamlNode *node) {
    return node->kind == NODE_MAP ? 2 * (size_t)node->len : node->kind == NODE_LIST ? node->len : 0;
}

// What an alias stands for was written before the item, and stays where it is.
static bool has_own_children(const YamlNode *node, uint32_t item_start) {
    return node->kind != NODE_SCALAR && node->start >= item_start;
}

static const char *text_in_source(const YamlNode *scalar, Slice source) {
    return source.data + scalar->end - scalar->len - ((scalar->flags & NODE_QUOTED) != 0);
}

// What lies before the item wraps around, and does not fit either.
static bool fits_word(const YamlNode *node, uint32_t start, uint32_t line, Slice source) {
    return (((uint32_t)node->start - start) | ((uint32_t)node->end - start) | node->len) <=
               UINT16_MAX &&
           node->line - line <= UINT8_MAX &&
           (node->kind != NODE_SCALAR ||
            (node->len < node->end && node->text == text_in_source(node, source)));
}

static void write_children(YamlPack *pack, const YamlNode *parent, const YamlNode *item,
                           Slice source) {
    const uint32_t start = item->start, line = item->line;
    const YamlNode *end = parent->items + count_children(parent);
    VECTOR_RESERVE(&pack->item, count_children(parent) * (1 + NODE_WORDS));
    Word *word = pack->item.items + pack->item.count;
    for (const YamlNode *it = parent->items; it < end; it++) {
        const YamlNode node = *it;
        if (fits_word(&node, start, line, source)) {
            *word++ = (Word){(uint8_t)(node.kind | node.flags << KIND_BITS),
                             (uint8_t)(node.line - line), (uint16_t)(node.start - start),
                             (uint16_t)(node.end - start), (uint16_t)node.len};
        } else {
            *word++ = (Word){.kind_and_flags = NODE_PACKED};
            word = mempcpy(word, it, sizeof *it);
        }
    }
    pack->item.count = (size_t)(word - pack->item.items);
    for (const YamlNode *node = parent->items; node < end; node++)
        if (has_own_children(node, start) && node->len)
            write_children(pack, node, item, source);
}

static void free_blocks_up_to(YamlPack *pack, uint32_t offset) {
    while (pack->first && pack->first->end <= offset) {
        Block *next = pack->first->next;
        free(pack->first);
        pack->first = next;
    }
}

static void free_pack(void *resource) {
    YamlPack *pack = resource;
    free_blocks_up_to(pack, UINT32_MAX);
    VECTOR_FREE(&pack->item);
}

// Blocks double up to their usual size, since most plans are short and a run may have thousands.
static Block *find_room(YamlPack *pack, size_t count) {
    Block *last = pack->last;
    if (last && last->capacity - last->count >= count)
        return last;
    size_t capacity = !last                              ? 0
                      : last->capacity < BLOCK_WORDS / 2 ? 2 * last->capacity
                                                         : BLOCK_WORDS;
    capacity = capacity > count ? capacity : count;
    Block *block = memory_alloc(sizeof *block + capacity * sizeof(Word));
    *block = (Block){.capacity = capacity};
    *(last ? &last->next : &pack->first) = block;
    return pack->last = block;
}

void yaml_pack(YamlDocument *document, YamlNode *map, Arena *arena) {
    if (!document->pack) {
        document->pack = ARENA_NEW(arena, YamlPack);
        arena_on_release(arena, free_pack, document->pack);
    }
    YamlPack *pack = document->pack;
    pack->item.count = 0;
    write_children(pack, map, map, document->source);
    Block *block = find_room(pack, pack->item.count);
    map->kind = NODE_PACKED;
    map->words =
        memcpy(block->words + block->count, pack->item.items, pack->item.count * sizeof(Word));
    block->count += pack->item.count;
    block->end = map->end;
}

typedef struct {
    const Word *next;
    const YamlNode *item;
    Slice source;
    Arena *arena;
    bool is_whole;
} Reader;

static void read_children(Reader *reader, YamlNode *parent) {
    const uint32_t start = reader->item->start, line = reader->item->line;
    YamlNode *nodes = arena_alloc(reader->arena, count_children(parent) * sizeof *nodes);
    const YamlNode *end = nodes + count_children(parent);
    const Word *next = reader->next;
    parent->items = nodes;
    for (YamlNode *it = nodes; it < end; it++) {
        const Word word = *next++;
        if (word.kind_and_flags == NODE_PACKED) {
            memcpy(it, next, sizeof *it);
            next += NODE_WORDS;
            continue;
        }
        it->start = (start + word.start) & YAML_NODE_MAX_OFFSET;
        it->end = (start + word.end) & YAML_NODE_MAX_OFFSET;
        it->len = word.len;
        it->line = line + word.line;
        it->kind = (uint64_t)word.kind_and_flags & KIND_MASK;
        it->flags = (uint64_t)word.kind_and_flags >> KIND_BITS & FLAGS_MASK;
        it->text = it->kind == NODE_SCALAR ? text_in_source(it, reader->source) : NULL;
    }
    reader->next = next;
    for (YamlNode *node = nodes; node < end; node++) {
        if (!has_own_children(node, start))
            continue;
        node->len = reader->is_whole ? node->len : 0;
        read_children(reader, node);
    }
}

static YamlNode unpack(const YamlDocument *document, const YamlNode *item, bool is_whole,
                       Arena *arena) {
    YamlNode map = *item;
    if (item->kind != NODE_PACKED)
        return map;
    map.kind = NODE_MAP;
    read_children(&(Reader){item->words, item, document->source, arena, is_whole}, &map);
    return map;
}

YamlNode yaml_pack_peek(const YamlDocument *document, const YamlNode *item, Arena *arena) {
    return unpack(document, item, false, arena);
}

YamlNode yaml_pack_take(YamlDocument *document, const YamlNode *item, Arena *arena) {
    const YamlNode whole = unpack(document, item, true, arena);
    YamlPack *pack = document->pack;
    if (item->kind == NODE_PACKED) {
        VECTOR_FREE(&pack->item);
        free_blocks_up_to(pack, item->end);
        pack->taken_start = item->start;
        pack->taken_end = item->end;
    }
    return whole;
}

static void copy_children(const YamlPack *pack, YamlNode *node, Arena *arena) {
    if (!has_own_children(node, pack->taken_start) || node->start > pack->taken_end)
        return;
    YamlNode *children = ARENA_COPY_ARRAY(arena, node->items, count_children(node));
    node->items = children;
    for (size_t i = 0; i < count_children(node); i++)
        copy_children(pack, &children[i], arena);
}

const YamlNode *yaml_pack_keep(const YamlDocument *document, const YamlNode *node, Arena *arena) {
    YamlNode *copy = ARENA_COPY_ARRAY(arena, node, 1);
    if (document->pack)
        copy_children(document->pack, copy, arena);
    return copy;
}
