#include "value/yaml_pack.h"

enum { OFFSET_BITS = 15, LINE_BITS = 11, BLOCK_WORDS = 4096 };

// A node in one word, counted from the start of its item. A scalar's text is in the source. Where
// that will not do, the kind is NODE_PACKED and the node follows as it is. The children of a node
// stand together, and after them come those of each child.
typedef struct YamlWord {
    uint64_t kind : 2, flags : 6;
    uint64_t line : LINE_BITS;
    uint64_t start : OFFSET_BITS, end : OFFSET_BITS, len : OFFSET_BITS;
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

static bool fits_word(const YamlNode *node, const YamlNode *item, Slice source) {
    return node->start >= item->start && node->end >= node->start &&
           node->end - item->start < 1 << OFFSET_BITS && node->line - item->line < 1 << LINE_BITS &&
           node->len < 1 << OFFSET_BITS &&
           (node->kind != NODE_SCALAR ||
            (node->len < node->end && node->text == text_in_source(node, source)));
}

static void write_children(YamlPack *pack, const YamlNode *parent, const YamlNode *item,
                           Slice source) {
    enum { OFFSET_MASK = (1 << OFFSET_BITS) - 1, LINE_MASK = (1 << LINE_BITS) - 1 };
    const YamlNode *end = parent->items + count_children(parent);
    VECTOR_RESERVE(&pack->item, count_children(parent) * (1 + NODE_WORDS));
    Word *word = pack->item.items + pack->item.count;
    for (const YamlNode *node = parent->items; node < end; node++) {
        if (fits_word(node, item, source)) {
            *word++ = (Word){node->kind,
                             node->flags,
                             (node->line - item->line) & LINE_MASK,
                             (uint32_t)(node->start - item->start) & OFFSET_MASK,
                             (uint32_t)(node->end - item->start) & OFFSET_MASK,
                             node->len & OFFSET_MASK};
            continue;
        }
        *word++ = (Word){.kind = NODE_PACKED};
        word = mempcpy(word, node, sizeof *node);
    }
    pack->item.count = (size_t)(word - pack->item.items);
    for (const YamlNode *node = parent->items; node < end; node++)
        if (has_own_children(node, item->start) && node->len)
            write_children(pack, node, item, source);
}

static void free_blocks_before(YamlPack *pack, uint32_t offset) {
    while (pack->first && pack->first->end < offset) {
        Block *next = pack->first->next;
        free(pack->first);
        pack->first = next;
    }
}

static void free_pack(void *resource) {
    YamlPack *pack = resource;
    free_blocks_before(pack, UINT32_MAX);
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
    const YamlNode *item = reader->item;
    YamlNode *nodes = arena_alloc(reader->arena, count_children(parent) * sizeof *nodes);
    const YamlNode *end = nodes + count_children(parent);
    parent->items = nodes;
    for (YamlNode *node = nodes; node < end; node++) {
        const Word word = *reader->next++;
        if (word.kind == NODE_PACKED) {
            memcpy(node, reader->next, sizeof *node);
            reader->next += NODE_WORDS;
            continue;
        }
        *node = (YamlNode){word.kind,
                           word.flags,
                           (uint32_t)(item->start + word.start) & YAML_NODE_MAX_OFFSET,
                           (uint32_t)(item->start + word.end) & YAML_NODE_MAX_OFFSET,
                           word.len,
                           item->line + word.line,
                           {NULL}};
        if (word.kind == NODE_SCALAR)
            node->text = text_in_source(node, reader->source);
    }
    for (YamlNode *node = nodes; node < end; node++) {
        if (!has_own_children(node, item->start))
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
    if (item->kind == NODE_PACKED) {
        free_blocks_before(document->pack, item->start);
        document->pack->taken_start = item->start;
        document->pack->taken_end = item->end;
    }
    return unpack(document, item, true, arena);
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
