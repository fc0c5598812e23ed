// YAML text to a tree of nodes, through libyaml.
#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"
#include "value/json.h"
#include "value/json_string.h"
#include "value/yaml_pack.h"

#include <yaml.h>

typedef struct {
    Slice text; // UTF-8, without a byte order mark
    bool ascii;
    size_t character, byte; // the place last asked for
} YamlSource;

// The text that libyaml reads, and places in it.

static bool is_ascii(Slice text) {
    uint64_t bits = 0, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.len; at++)
        bits |= (unsigned char)text.data[at];
    return !(bits & 0x8080808080808080);
}

static bool is_inside_character(const YamlSource *source) {
    return source->byte < source->text.len && (source->text.data[source->byte] & 0xc0) == 0x80;
}

// A mark counts characters. This takes time in proportion to the distance from the last one.
static uint32_t yaml_source_offset(YamlSource *source, yaml_mark_t mark) {
    if (source->ascii)
        return (uint32_t)mark.index;
    for (; source->character < mark.index && source->byte < source->text.len; source->character++) {
        do
            source->byte++;
        while (is_inside_character(source));
    }
    for (; source->character > mark.index; source->character--) {
        do
            source->byte--;
        while (source->byte > 0 && is_inside_character(source));
    }
    return (uint32_t)source->byte;
}

static void write_respelt(Buffer *out, Slice quoted) {
    while (quoted.len) {
        uint32_t character = 0;
        size_t len = quoted.data[0] == '\\' ? 2 : 1;
        if (slice_starts_with(quoted, SLICE("\\u")))
            json_string_read_escape(quoted, &character);
        if (character > 0xffff) {
            buffer_format(out, "\\U%08x", character);
            len = 2 * strlen("\\uD83D");
        } else {
            buffer_append(out, slice_take(quoted, len));
        }
        quoted = slice_skip(quoted, len);
    }
}

// JSON escapes a character above U+FFFF as a surrogate pair, which libyaml refuses. Inside double
// quotes each pair becomes YAML's own escape, and no line moves. libyaml finds those quotes in a
// copy whose escapes it can read.
static Slice respell_surrogates(YamlSource source, Arena *arena) {
    const Slice text = source.text;
    if (!slice_contains(text, SLICE("\\ud")) && !slice_contains(text, SLICE("\\uD")))
        return text;
    unsigned char *copy = memcpy(memory_alloc(text.len), text.data, text.len);
    for (size_t i = 2; i < text.len; i++)
        if (copy[i - 2] == '\\' && copy[i - 1] == 'u' && (copy[i] == 'd' || copy[i] == 'D'))
            copy[i] = '0';
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        memory_exhausted();
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser, copy, text.len);
    Buffer out = {0};
    size_t done = 0;
    yaml_token_t token;
    // Scanning slows with depth, and what nests so deep is refused later.
    while (parser.flow_level <= YAML_NODE_MAX_DEPTH && yaml_parser_scan(&parser, &token) &&
           token.type != YAML_NO_TOKEN) {
        if (token.type == YAML_SCALAR_TOKEN &&
            token.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
            size_t start = yaml_source_offset(&source, token.start_mark);
            buffer_append(&out, (Slice){text.data + done, start - done});
            done = yaml_source_offset(&source, token.end_mark);
            write_respelt(&out, (Slice){text.data + start, done - start});
        }
        yaml_token_delete(&token);
    }
    buffer_append(&out, slice_skip(text, done));
    yaml_parser_delete(&parser);
    free(copy);
    return buffer_finish(&out, arena);
}

// Borrows from `bytes` and the arena. False if it is broken UTF-16.
static bool yaml_source_open(YamlSource *source, Slice bytes, Arena *arena, Error *error) {
    *source = (YamlSource){.text = SLICE("")};
    if (!saved_text_decode(bytes, arena, &bytes, error)) {
        error_locate(error, source->text);
        return false;
    }
    *source = (YamlSource){.text = bytes, .ascii = is_ascii(bytes)};
    source->text = respell_surrogates(*source, arena);
    return true;
}

static bool stopped_at_tab(const yaml_parser_t *parser, Slice rest) {
    return parser->error == YAML_SCANNER_ERROR &&
           (slice_starts_with(rest, SLICE("\t")) || strstr(parser->problem, "tab character"));
}

// Puts the fault at which the parser stopped into words.
static void yaml_source_describe(YamlSource *source, const yaml_parser_t *parser, Arena *arena,
                                 Error *error) {
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    bool unreadable = parser->error == YAML_READER_ERROR;
    size_t offset =
        unreadable ? parser->problem_offset : yaml_source_offset(source, parser->problem_mark);
    if (stopped_at_tab(parser, slice_skip(source->text, offset)))
        error_set(error, arena, "YAML does not allow a tab here; indent with spaces");
    else if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        error_set(error, arena, "not valid YAML: %s %s that starts on line %zu", parser->problem,
                  parser->context, parser->context_mark.line + 1);
    else
        error_set(error, arena, "not valid YAML: %s", parser->problem);
    error_locate(error, slice_take(source->text, offset));
    if (!unreadable) {
        error->line = (uint32_t)parser->problem_mark.line + 1;
        error->column = (uint32_t)parser->problem_mark.column + 1;
    }
}

_Static_assert(3 * FILE_MAX_SIZE <= YAML_NODE_MAX_OFFSET, "a byte of a file is at most 3 of UTF-8");

// What a node amounts to once its aliases are followed.
typedef struct {
    size_t values, text;
} Weight;

typedef struct {
    YamlNode node;
    Weight weight;
    size_t height;
    bool complete;
} Anchor;

// A list or a map whose end has not come yet.
typedef struct {
    YamlNode node;
    size_t first_child;
    Anchor *anchor;
    Weight before;
    size_t height; // of its tallest child
} Open;

typedef struct {
    YamlSource source;
    Arena *arena;
    YamlDocument *document;
    Error *error;
    Slice packed_key; // or no data
    Arena *items;     // while the list under that is open: takes the nodes of its items
    Arena item_start; // of that
    bool item_stays;  // it has an anchor, or a fault whose words are among its nodes
    Table anchors;
    VECTOR(YamlNode) nodes; // the children of all that is open
    Open open[YAML_NODE_MAX_DEPTH];
    size_t depth;
    Weight total;
    uint32_t last_end; // of the latest node, as it was written
    bool only_weighs;  // and keeps no nodes
} Builder;

static Open *innermost(Builder *builder) {
    return builder->depth ? &builder->open[builder->depth - 1] : NULL;
}

static bool refuse_depth(Builder *builder) {
    builder->document->is_past_limit = true;
    return error_set(builder->error, builder->arena, "nesting is over the limit of %d levels",
                     YAML_NODE_MAX_DEPTH);
}

static bool refuse_weight(Builder *builder) {
    builder->document->is_past_limit = true;
    if (builder->total.values > YAML_NODE_MAX_VALUES)
        return error_set(builder->error, builder->arena,
                         "it is over the limit of %d million values once aliases are followed",
                         YAML_NODE_MAX_VALUES / 1000000);
    return error_set(builder->error, builder->arena,
                     "it is over the limit of %d MiB of text once aliases are followed",
                     YAML_NODE_MAX_TEXT >> 20);
}

static inline bool add_weight(Builder *builder, Weight weight) {
    builder->total.values += weight.values;
    builder->total.text += weight.text;
    return (builder->total.values <= YAML_NODE_MAX_VALUES &&
            builder->total.text <= YAML_NODE_MAX_TEXT) ||
           refuse_weight(builder);
}

// Nodes are filled in where they stay: copying one whose fields were just written stalls the CPU.
static inline YamlNode *add_node(Builder *builder, size_t height) {
    Open *parent = innermost(builder);
    if (builder->only_weighs && parent && builder->nodes.count == parent->first_child + 2)
        builder->nodes.count = parent->first_child;
    if (parent && parent->height < height)
        parent->height = height;
    VECTOR_PUSH(&builder->nodes, (YamlNode){0});
    return &builder->nodes.items[builder->nodes.count - 1];
}

static inline void begin_node(Builder *builder, const yaml_event_t *event, YamlNodeKind kind,
                              YamlNode *node) {
    const Open *parent = innermost(builder);
    uint32_t start = yaml_source_offset(&builder->source, event->start_mark);
    builder->last_end = yaml_source_offset(&builder->source, event->end_mark);
    node->line = (uint32_t)event->start_mark.line + 1;
    node->start = start & YAML_NODE_MAX_OFFSET;
    node->end = builder->last_end & YAML_NODE_MAX_OFFSET;
    // Last, since the offsets would wait for a write to their word's first byte.
    node->kind = kind;
    node->flags = parent && (parent->node.flags & NODE_FLOW) ? NODE_IN_FLOW : 0;
}

// A later anchor of the same name replaces an earlier one.
static Anchor *define_anchor(Builder *builder, const yaml_char_t *name, YamlNode *node) {
    if (!name)
        return NULL;
    node->flags |= NODE_SHARED;
    builder->item_stays = true;
    Table *anchors = &builder->anchors;
    Slice key = slice_of((const char *)name);
    TableSlot *slot = table_find(anchors, key);
    if (!slot)
        slot = table_add(anchors, arena_copy(&anchors->arena, key));
    slot->pointer = ARENA_NEW(&anchors->arena, Anchor);
    return slot->pointer;
}

// A core tag that does not fit its node counts as unknown.
static void apply_tag(YamlNode *node, const yaml_char_t *tag) {
    static const struct {
        const char *name;
        ValueKind kind;
    } core[] = {
        {YAML_STR_TAG, VALUE_STRING},   {YAML_INT_TAG, VALUE_NUMBER},
        {YAML_FLOAT_TAG, VALUE_NUMBER}, {YAML_BOOL_TAG, VALUE_BOOLEAN},
        {YAML_NULL_TAG, VALUE_NIL},     {YAML_SEQ_TAG, VALUE_LIST},
        {YAML_MAP_TAG, VALUE_OBJECT},
    };
    if (!tag)
        return;
    for (size_t i = 0; i < COUNT_OF(core); i++) {
        if (strcmp((const char *)tag, core[i].name) != 0)
            continue;
        YamlNode typed = *node;
        if (core[i].kind == VALUE_STRING)
            typed.flags |= NODE_QUOTED;
        else
            typed.flags &= NODE_FLOW | NODE_IN_FLOW | NODE_TAGGED | NODE_SHARED;
        if (yaml_node_type(&typed) == core[i].kind) {
            *node = typed;
            return;
        }
    }
    node->flags |= NODE_TAGGED;
}

// Most scalars stand in the source as they are, just before their end or their closing quote.
static const char *keep_text(Builder *builder, const YamlNode *node, Slice text) {
    size_t with_quote = text.len + ((node->flags & NODE_QUOTED) != 0);
    if (node->start + with_quote <= node->end) {
        Slice written = {builder->source.text.data + node->end - with_quote, text.len};
        if (slice_equal(written, text))
            return written.data;
    }
    return arena_copy(builder->arena, text).data;
}

static bool is_at_key(Builder *builder) {
    const Open *parent = innermost(builder);
    return parent && parent->node.kind == NODE_MAP &&
           (builder->nodes.count - parent->first_child) % 2 == 0;
}

static bool add_scalar(Builder *builder, const yaml_event_t *event) {
    Slice text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    Weight weight = {is_at_key(builder) ? 0 : 1, text.len};
    YamlNode *node = add_node(builder, 0);
    begin_node(builder, event, NODE_SCALAR, node);
    yaml_scalar_style_t style = event->data.scalar.style;
    if (style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)
        node->flags |= NODE_QUOTED;
    else if (style != YAML_PLAIN_SCALAR_STYLE)
        node->flags |= NODE_BLOCK;
    node->text = keep_text(builder, node, text);
    node->len = (uint32_t)text.len;
    apply_tag(node, event->data.scalar.tag);
    Anchor *anchor = define_anchor(builder, event->data.scalar.anchor, node);
    if (anchor)
        *anchor = (Anchor){.node = *node, .weight = {1, text.len}, .complete = true};
    return add_weight(builder, weight);
}

static bool add_alias(Builder *builder, const yaml_event_t *event) {
    const char *name = (const char *)event->data.alias.anchor;
    const TableSlot *slot = table_find(&builder->anchors, slice_of(name));
    if (!slot) // The name is left out: it may be a password that lacks its quotes.
        return error_set(builder->error, builder->arena,
                         "this alias has no anchor before it; quote a value that starts with *");
    const Anchor *anchor = slot->pointer;
    if (!anchor->complete)
        return error_set(builder->error, builder->arena,
                         "the alias *%s stands inside its own anchor", name);
    if (builder->depth + anchor->height > YAML_NODE_MAX_DEPTH)
        return refuse_depth(builder);
    builder->last_end = yaml_source_offset(&builder->source, event->end_mark);
    *add_node(builder, anchor->height) = anchor->node;
    return add_weight(builder, anchor->weight);
}

// An alias would lead other readers to the items.
static bool is_list_to_pack(Builder *builder, const Open *open) {
    if (builder->depth != 1 || !builder->packed_key.data || builder->only_weighs ||
        open->node.kind != NODE_LIST || open->anchor || builder->open[0].anchor ||
        builder->open[0].node.kind != NODE_MAP || is_at_key(builder))
        return false;
    const YamlNode *key = &builder->nodes.items[builder->nodes.count - 1];
    return key->kind == NODE_SCALAR && slice_equal(yaml_node_text(key), builder->packed_key);
}

static void begin_item(Builder *builder) {
    builder->item_start = *builder->items;
    builder->item_stays = false;
}

static void end_item(Builder *builder, YamlNode *item) {
    if (item->kind != NODE_MAP || item->len == 0 || builder->item_stays)
        return;
    yaml_pack(builder->document, item, builder->arena);
    arena_rewind(builder->items, builder->item_start);
}

static void begin_items(Builder *builder) {
    enum { PAST_TINY = 64 };
    builder->items = ARENA_NEW(builder->arena, Arena);
    arena_alloc(builder->items, PAST_TINY); // or each item would take and free a first chunk
    arena_free_with(builder->items, builder->arena);
}

static void end_items(Builder *builder, const YamlNode *items, size_t count) {
    bool is_in_use = false;
    for (size_t i = 0; i < count; i++)
        is_in_use |= items[i].kind != NODE_PACKED;
    if (!is_in_use)
        arena_free(builder->items);
    builder->items = NULL;
}

static bool open_collection(Builder *builder, const yaml_event_t *event) {
    if (builder->depth == YAML_NODE_MAX_DEPTH)
        return refuse_depth(builder);
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    Open *open = &builder->open[builder->depth];
    *open = (Open){.first_child = builder->nodes.count, .before = builder->total};
    begin_node(builder, event, is_map ? NODE_MAP : NODE_LIST, &open->node);
    if (is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
               : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE)
        open->node.flags |= NODE_FLOW;
    apply_tag(&open->node, is_map ? event->data.mapping_start.tag : event->data.sequence_start.tag);
    if (builder->items && builder->depth == 2)
        begin_item(builder);
    open->anchor = define_anchor(
        builder, is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor,
        &open->node);
    if (is_list_to_pack(builder, open))
        begin_items(builder);
    builder->depth++;
    return add_weight(builder, (Weight){.values = 1});
}

static void close_collection(Builder *builder, const yaml_event_t *event) {
    Open *open = &builder->open[--builder->depth];
    YamlNode *node = &open->node;
    size_t count = builder->only_weighs ? 0 : builder->nodes.count - open->first_child;
    const YamlNode *children = count ? &builder->nodes.items[open->first_child] : node;
    builder->nodes.count = open->first_child;
    if (builder->items && builder->depth == 1)
        end_items(builder, children, count);
    Arena *arena = builder->items ? builder->items : builder->arena;
    const size_t faults = builder->document->faults.count;
    if (node->kind == NODE_MAP) {
        yaml_map_build(node, children, count, arena, builder->document);
    } else {
        node->items = ARENA_COPY_ARRAY(arena, children, count);
        node->len = (uint32_t)count;
    }
    builder->item_stays |= builder->document->faults.count > faults;
    // Without a closing bracket the event stands at whatever comes next, past any comments.
    if (event->end_mark.index > event->start_mark.index)
        builder->last_end = yaml_source_offset(&builder->source, event->end_mark);
    node->end = builder->last_end & YAML_NODE_MAX_OFFSET;
    if (open->anchor) {
        Weight weight = {builder->total.values - open->before.values,
                         builder->total.text - open->before.text};
        *open->anchor = (Anchor){*node, weight, open->height + 1, true};
    }
    if (builder->items && builder->depth == 2)
        end_item(builder, node);
    *add_node(builder, open->height + 1) = *node;
}

static bool add_event(Builder *builder, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        return builder->nodes.count == 0 ||
               error_set(builder->error, builder->arena,
                         "a second YAML document starts here; a file holds only one");
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, event);
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return open_collection(builder, event);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_collection(builder, event);
        return true;
    default:
        return true;
    }
}

static bool read_events(Builder *builder, yaml_parser_t *parser) {
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            yaml_source_describe(&builder->source, parser, builder->arena, builder->error);
            return false;
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_mark_t mark = event.start_mark;
        bool added = add_event(builder, &event);
        yaml_event_delete(&event);
        if (!added) {
            builder->error->line = (uint32_t)mark.line + 1;
            builder->error->column = (uint32_t)mark.column + 1;
            return false;
        }
    }
    return true;
}

static bool build(Builder builder) {
    yaml_parser_t parser;
    Slice text = builder.source.text;
    if (!yaml_parser_initialize(&parser))
        memory_exhausted();
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.len);
    bool parsed = read_events(&builder, &parser);
    if (!parsed)
        VECTOR_FREE(&builder.document->faults);
    else if (builder.nodes.count)
        builder.document->root = builder.nodes.items[0];
    yaml_parser_delete(&parser);
    VECTOR_FREE(&builder.nodes);
    table_free(&builder.anchors);
    return parsed;
}

// Each value that is written out comes with a mark of punctuation.
static bool may_have_too_many_values(Slice text) {
    size_t marks = 0;
    for (size_t i = 0; text.len > YAML_NODE_MAX_VALUES && i < text.len; i++) {
        char c = text.data[i];
        marks += c == ',' || c == ':' || c == '-' || c == '?' || c == '[' || c == '{';
    }
    return marks >= YAML_NODE_MAX_VALUES;
}

bool yaml_node_parse_packed(Slice bytes, Slice key, Arena *arena, YamlDocument *document,
                            Error *error) {
    Builder builder = {.arena = arena, .document = document, .error = error, .packed_key = key};
    bool opened = yaml_source_open(&builder.source, bytes, arena, error);
    Slice text = builder.source.text;
    *document = (YamlDocument){.source = text, .root = {.line = 1, .text = text.data}};
    // The tree of too many values may not fit in memory, so they are counted first.
    builder.only_weighs = true;
    if (!opened || (may_have_too_many_values(text) && !build(builder)))
        return false;
    builder.only_weighs = false;
    return build(builder);
}

bool yaml_node_parse(Slice bytes, Arena *arena, YamlDocument *document, Error *error) {
    return yaml_node_parse_packed(bytes, (Slice){0}, arena, document, error);
}
