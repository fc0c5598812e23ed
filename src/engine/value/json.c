#include "value/json.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "base/text.h"
#include "value/json_string.h"
#include "value/number.h"
#include "value/path.h"
#include "value/value.h"

#include <unistr.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

// The items or members of every list or object that is still open. It starts in the caller's frame.
typedef struct {
    char *bytes;
    size_t len, capacity;
    bool on_heap;
} Stack;

typedef enum { FAULT_SYNTAX, FAULT_DEPTH, FAULT_DUPLICATE } FaultKind;

typedef struct {
    FaultKind kind;
    const char *at;
    const char *expected;
    Slice key;
    // The path to the fault grows towards the root as the parser returns.
    const Path *path, **outermost;
} Fault;

// The objects of a list mostly have the same keys, written the same way. So the parser remembers
// which key followed which, and first tries whether the text goes on as it did before. A shape
// stands for the keys of an object up to one of them.
typedef struct Shape {
    // The text between the value before and this key's value, with its comma, colon and spaces.
    const char *lead;
    uint16_t lead_len, key_offset, key_len;
    bool is_plain;       // an object that ends here has no key twice, and needs no index
    bool is_varied;      // too many keys have followed it to keep track
    struct Shape *next;  // the shape of one more key, as it was last seen
    struct Shape *other; // with another last key
    struct Shape *inner; // the shape of no keys, for the objects in this key's value
} Shape;

enum { MAX_SHAPES = 256, MAX_OTHER_SHAPES = 8, MAX_LEAD = 256 };

// Each parse function returns the place after what it read, or NULL with the fault set.
typedef struct {
    const char *start, *end;
    Arena *arena;
    bool building;
    unsigned depth;
    Stack items, members;
    Shape *shapes; // room for MAX_SHAPES
    size_t shape_count;
    char *decoded; // room for any one string that is still to come; NULL until one needs it
    Fault fault;
} Parser;

enum { FRAME_ITEMS = 128, FRAME_MEMBERS = 64, LARGE_LIST_SIZE = 1 << 16 };

static __attribute__((noinline)) void grow(Stack *stack) {
    stack->capacity *= 2;
    stack->bytes = stack->on_heap ? memory_resize(stack->bytes, stack->capacity)
                                  : memcpy(memory_alloc(stack->capacity), stack->bytes, stack->len);
    stack->on_heap = true;
}

static ALWAYS_INLINE void *push(Stack *stack, size_t size) {
    if (stack->len == stack->capacity)
        grow(stack);
    stack->len += size;
    return stack->bytes + stack->len - size;
}

// A large list keeps the stack's own memory, where a copy would double the peak.
static const Value *pop_items(Stack *stack, size_t base, Arena *arena) {
    size_t size = stack->len - base;
    stack->len = base;
    if (size < LARGE_LIST_SIZE || base > size / 8)
        return arena_duplicate(arena, stack->bytes + base, size);
    char *block = memory_resize(stack->bytes, base + size);
    arena_on_release(arena, free, block);
    stack->capacity = base + sizeof(Value);
    stack->bytes = memcpy(memory_alloc(stack->capacity), block, base);
    return (const Value *)(block + base);
}

static __attribute__((cold)) const char *fail(Parser *parser, Fault fault) {
    parser->fault = fault;
    parser->fault.outermost = &parser->fault.path;
    return NULL;
}

static __attribute__((cold)) const char *expect(Parser *parser, const char *at, const char *what) {
    return fail(parser, (Fault){.kind = FAULT_SYNTAX, .at = at, .expected = what});
}

static __attribute__((cold)) const char *fail_inside(Parser *parser, Slice key, size_t index) {
    Path *step = ARENA_NEW(parser->arena, Path);
    *step = (Path){.key = key, .index = index};
    *parser->fault.outermost = step;
    parser->fault.outermost = &step->parent;
    return NULL;
}

static ALWAYS_INLINE bool has_bytes(const char *at, const char *end) {
    return __builtin_expect(end - at >= (ptrdiff_t)sizeof(JsonBytes), true);
}

// Moves past white space, and returns the byte there, or NUL at the end.
static ALWAYS_INLINE char peek(const char **at, const char *end) {
    while (*at < end) {
        char c = **at;
        if (__builtin_expect(c > ' ', true) || (c != ' ' && c != '\n' && c != '\r' && c != '\t'))
            return c;
        ++*at;
        if (c == '\n' && has_bytes(*at, end))
            *at += json_bytes_first(json_bytes_at(*at) != ' ');
    }
    return '\0';
}

// The end of a string that is long or holds more than ASCII, and its text if that is wanted.
static const char *finish_string(Parser *parser, const char *start, const char *at, Slice *text) {
    at = json_string_valid_run(at, parser->end);
    if (at < parser->end && *at == '"') {
        if (text)
            *text = (Slice){start, (size_t)(at - start)};
        return at + 1;
    }
    if (text && !parser->decoded)
        parser->decoded = memory_alloc((size_t)(parser->end - start));
    size_t plain = (size_t)(at - start), len = 0;
    JsonStringScan scan = text ? json_string_decode(at, parser->end, parser->decoded, &len)
                               : json_string_scan(at, parser->end);
    if (scan.expected)
        return expect(parser, scan.stop, scan.expected);
    if (text) {
        char *whole = memcpy(arena_alloc(parser->arena, plain + len), start, plain);
        memcpy(whole + plain, parser->decoded, len);
        *text = (Slice){whole, plain + len};
    }
    return scan.stop + 1;
}

static ALWAYS_INLINE const char *parse_string(Parser *parser, const char *quote, bool wanted,
                                              Slice *text) {
    const char *start = quote + 1, *stop = start;
    if (parser->end - start > (ptrdiff_t)sizeof(JsonBytes)) {
        stop += json_string_short_run(start, JSON_RUN_ASCII);
        if (__builtin_expect(*stop == '"', true)) {
            *text = (Slice){start, (size_t)(stop - start)};
            return stop + 1;
        }
    }
    Slice finished = {0};
    stop = finish_string(parser, start, stop, wanted ? &finished : NULL);
    *text = finished;
    return stop;
}

static ALWAYS_INLINE const char *parse_word(Parser *parser, const char *at, Slice word) {
    if ((size_t)(parser->end - at) < word.len || memcmp(at, word.data, word.len) != 0)
        return expect(parser, at, "a value");
    return at + word.len;
}

// In two whole words, which is how its reader takes it. Field by field, that reader would have to
// wait until all earlier writes had reached the cache, the members' copy among them.
static ALWAYS_INLINE void put_container(Value *into, ValueKind kind, size_t count,
                                        const void *children) {
    const Value value = {.kind = (uint8_t)kind, .len = (uint32_t)count, .items = children};
    uint64_t head = 0;
    memcpy(&head, &value, sizeof head);
    __asm__("" : "+r"(head));
    memcpy(into, &head, sizeof head);
    into->items = value.items;
}

// NULL once there is no room for more.
static Shape *add_shape(Parser *parser, Shape shape) {
    if (parser->shape_count == MAX_SHAPES)
        return NULL;
    parser->shapes[parser->shape_count] = shape;
    return &parser->shapes[parser->shape_count++];
}

static ALWAYS_INLINE bool goes_on_as(const Shape *shape, const char *at, const char *end) {
    // The lead is earlier in the text, so it has as many bytes after it.
    if (shape->lead_len <= sizeof(JsonBytes) && has_bytes(at, end))
        return json_bytes_first(json_bytes_at(at) != json_bytes_at(shape->lead)) >= shape->lead_len;
    return end - at >= shape->lead_len && memcmp(at, shape->lead, shape->lead_len) == 0;
}

// The shape that follows `before` with a key that was not foreseen, or NULL if none is kept.
static Shape *learn_key(Parser *parser, Shape *before, Slice lead, Slice key) {
    const size_t key_offset = (uintptr_t)key.data - (uintptr_t)lead.data;
    if (key_offset >= lead.len || lead.len > MAX_LEAD) // a key with an escape has left the text
        return NULL;
    Shape **link = &before->next;
    for (size_t tried = 0; *link && !goes_on_as(*link, lead.data, parser->end);
         link = &(*link)->other) {
        before->is_varied = ++tried == MAX_OTHER_SHAPES;
        if (before->is_varied)
            return NULL;
    }
    Shape *shape = *link ? *link
                         : add_shape(parser, (Shape){.lead = lead.data,
                                                     .lead_len = (uint16_t)lead.len,
                                                     .key_offset = (uint16_t)key_offset,
                                                     .key_len = (uint16_t)key.len});
    if (shape) {
        *link = shape->other;
        shape->other = before->next;
        before->next = shape;
    }
    return shape;
}

// `outer` is the shape that the value stands under, or NULL.
static const char *parse_list(Parser *parser, const char *at, Shape *outer, Value *list);
static const char *parse_object(Parser *parser, const char *at, Shape *outer, Value *object);

static ALWAYS_INLINE const char *parse_nested(Parser *parser, const char *at, Shape *outer,
                                              Value *value) {
    if (parser->depth == JSON_MAX_DEPTH)
        return fail(parser, (Fault){.kind = FAULT_DEPTH, .at = at});
    parser->depth++;
    at = *at == '{' ? parse_object(parser, at + 1, outer, value)
                    : parse_list(parser, at + 1, outer, value);
    parser->depth--;
    return at;
}

static ALWAYS_INLINE const char *parse_value(Parser *parser, const char *at, Shape *outer,
                                             Value *value) {
    char first = peek(&at, parser->end);
    if (first == '"') {
        Slice text;
        at = parse_string(parser, at, parser->building, &text);
        *value = value_string(text);
        return at;
    }
    if (first <= '9') {
        size_t len = number_scan((Slice){at, (size_t)(parser->end - at)});
        *value = value_of_text(VALUE_NUMBER, (Slice){at, len});
        return len ? at + len : expect(parser, at, "a value");
    }
    if (first == '{' || first == '[') {
        // Its own variable keeps the caller's in registers.
        Value nested = {0};
        at = parse_nested(parser, at, outer, &nested);
        *value = nested;
        return at;
    }
    *value = first == 'n' ? value_of_kind(VALUE_NIL) : value_boolean(first == 't');
    return first == 'n'   ? parse_word(parser, at, SLICE("null"))
           : first == 't' ? parse_word(parser, at, SLICE("true"))
                          : parse_word(parser, at, SLICE("false"));
}

static const char *parse_list(Parser *parser, const char *at, Shape *outer, Value *list) {
    outer = outer ? outer : add_shape(parser, (Shape){0});
    size_t base = parser->items.len, count = 0;
    for (bool more = peek(&at, parser->end) != ']'; more; at += more, count++) {
        Value item;
        at = parse_value(parser, at, outer, &item);
        if (!at)
            return fail_inside(parser, (Slice){0}, count);
        if (parser->building)
            *(Value *)push(&parser->items, sizeof item) = item;
        char next = peek(&at, parser->end);
        more = next == ',';
        if (!more && next != ']')
            return expect(parser, at, "',' or ']'");
    }
    if (parser->building)
        put_container(list, VALUE_LIST, count, pop_items(&parser->items, base, parser->arena));
    return at + 1;
}

static const char *close_object(Parser *parser, const char *brace, size_t base, Shape *shape,
                                Value *object) {
    const Member *members = (const Member *)(parser->members.bytes + base);
    size_t count = (parser->members.len - base) / sizeof *members;
    parser->members.len = base;
    if (shape && shape->is_plain) {
        if (parser->building)
            put_container(object, VALUE_OBJECT, count,
                          ARENA_COPY_ARRAY(parser->arena, members, count));
        return brace + 1;
    }
    size_t repeat = object_build(members, count, parser->arena, parser->building ? object : NULL);
    if (shape)
        shape->is_plain = repeat == count && !(object->flags & VALUE_INDEXED);
    if (repeat == count)
        return brace + 1;
    // A key with an escape has left the text, so the object's end stands for its place.
    Slice key = members[repeat].key;
    bool in_text = (uintptr_t)key.data - (uintptr_t)parser->start < (size_t)(brace - parser->start);
    return fail(parser,
                (Fault){.kind = FAULT_DUPLICATE, .at = in_text ? key.data - 1 : brace, .key = key});
}

// From the key's white space to past its colon.
static ALWAYS_INLINE const char *parse_key(Parser *parser, const char *at, Slice *key) {
    if (peek(&at, parser->end) != '"')
        return expect(parser, at, "a key in double quotes");
    at = parse_string(parser, at, true, key);
    if (!at)
        return NULL;
    if (peek(&at, parser->end) != ':')
        return expect(parser, at, "':'");
    return at + 1;
}

static const char *parse_object(Parser *parser, const char *at, Shape *outer, Value *object) {
    const size_t base = parser->members.len;
    const char *const end = parser->end;
    if (outer && !outer->inner)
        outer->inner = add_shape(parser, (Shape){0});
    for (Shape *shape = outer ? outer->inner : NULL;;) {
        Slice key;
        if (shape && shape->next && goes_on_as(shape->next, at, end)) {
            shape = shape->next;
            // Where it first stood, so that whoever reads the keys finds them in the cache. A key
            // that stands twice fails the first object of its shape, and so is in its own place.
            key = (Slice){shape->lead + shape->key_offset, shape->key_len};
            at += shape->lead_len;
        } else {
            const char *lead = at, next = peek(&at, end);
            const bool is_first = parser->members.len == base;
            if (next == '}')
                return close_object(parser, at, base, shape, object);
            if (!is_first && next != ',')
                return expect(parser, at, "',' or '}'");
            at = parse_key(parser, at + !is_first, &key);
            if (!at)
                return NULL;
            peek(&at, end);
            shape = shape && !shape->is_varied
                        ? learn_key(parser, shape, (Slice){lead, (size_t)(at - lead)}, key)
                        : NULL;
        }
        Value value;
        at = parse_value(parser, at, shape, &value);
        if (!at)
            return fail_inside(parser, key, 0);
        *(Member *)push(&parser->members, sizeof(Member)) = (Member){key, value};
    }
}

static bool parse_text(Parser *parser, Value *value) {
    const char *at = parse_value(parser, parser->start, NULL, value);
    if (!at)
        return false;
    peek(&at, parser->end);
    return at == parser->end || expect(parser, at, "the end of the text");
}

// JSON starts with an ASCII character, which a wider encoding pads with zeros.
static const char *wide_encoding(Slice text) {
    if (slice_starts_with(text, SLICE("\0\0\xfe\xff")) ||
        slice_starts_with(text, SLICE("\xff\xfe\0\0")))
        return "UTF-32";
    if (slice_starts_with(text, SLICE("\xfe\xff")) || slice_starts_with(text, SLICE("\xff\xfe")))
        return "UTF-16";
    if (text.len < 2 || !text.data[0] == !text.data[1])
        return text.len >= 4 && slice_starts_with(text, SLICE("\0\0\0")) && text.data[3] ? "UTF-32"
                                                                                         : NULL;
    return slice_starts_with(slice_skip(text, 1), SLICE("\0\0\0")) ? "UTF-32" : "UTF-16";
}

static void describe_fault(const Parser *parser, Arena *arena, Error *error) {
    const Fault *fault = &parser->fault;
    Slice text = {parser->start, (size_t)(parser->end - parser->start)};
    Error place = {0};
    error_locate(&place, slice_take(text, (size_t)(fault->at - text.data)));
    const char *encoding = wide_encoding(text);
    Buffer message = {0};
    if (encoding) {
        buffer_format(&message, "it is in %s, an encoding that vero does not decode", encoding);
    } else if (fault->kind == FAULT_DUPLICATE) {
        buffer_append_text(&message, "duplicate key ");
        json_write_string(&message, fault->key);
        buffer_append_text(&message, " at $");
        path_write(&message, fault->path);
    } else {
        if (fault->kind == FAULT_DEPTH)
            buffer_format(&message, "nesting is over the limit of %d levels", JSON_MAX_DEPTH);
        else
            buffer_format(&message, "expected %s%s", fault->expected,
                          fault->at == parser->end ? ", but the text ends" : "");
        buffer_format(&message, " at line %u, column %u", place.line, place.column);
    }
    place.message = buffer_finish(&message, arena);
    *error = place;
}

bool json_parse(Slice text, Arena *arena, Value *value, Error *error) {
    text = text.len ? text_skip_bom(text) : SLICE("");
    Value items[FRAME_ITEMS], root;
    Member members[FRAME_MEMBERS];
    Shape shapes[MAX_SHAPES];
    Arena scratch = {0};
    Parser parser = {
        .start = text.data,
        .end = text.data + text.len,
        .arena = value ? arena : &scratch,
        .building = value != NULL,
        .items = {.bytes = (char *)items, .capacity = sizeof items},
        .members = {.bytes = (char *)members, .capacity = sizeof members},
        .shapes = shapes,
    };
    bool parsed = parse_text(&parser, &root);
    if (!parsed)
        describe_fault(&parser, arena, error);
    else if (value)
        *value = root;
    if (parser.items.on_heap)
        free(parser.items.bytes);
    if (parser.members.on_heap)
        free(parser.members.bytes);
    free(parser.decoded);
    arena_free(&scratch);
    return parsed;
}

static void write_as_utf8(Buffer *out, Slice bytes) {
    while (bytes.len) {
        const char *invalid = (const char *)u8_check((const uint8_t *)bytes.data, bytes.len);
        size_t valid = invalid ? (size_t)(invalid - bytes.data) : bytes.len;
        buffer_append(out, slice_take(bytes, valid));
        if (invalid)
            buffer_append(out, SLICE("\xef\xbf\xbd"));
        bytes = slice_skip(bytes, valid + 1);
    }
}

#define LETTER(letter, character) [character] = (letter),

static void write_escape(Buffer *out, char character) {
    static const char letters[UINT8_MAX + 1] = {JSON_LETTER_ESCAPES(LETTER)};
    char letter = letters[(unsigned char)character];
    buffer_append_byte(out, '\\');
    if (letter) {
        buffer_append_byte(out, letter);
    } else {
        buffer_append(out, SLICE("u00"));
        encoding_write_hex(out, (Slice){&character, 1});
    }
}

void json_write_string(Buffer *out, Slice text) {
    buffer_append_byte(out, '"');
    while (text.len) {
        const char *end = text.data + text.len;
        const char *ascii_end = json_string_run(text.data, end, JSON_RUN_ASCII);
        const char *stop = json_string_run(ascii_end, end, JSON_RUN_ANY);
        buffer_append(out, slice_take(text, (size_t)(ascii_end - text.data)));
        write_as_utf8(out, (Slice){ascii_end, (size_t)(stop - ascii_end)});
        if (stop < end)
            write_escape(out, *stop);
        text = slice_skip(text, (size_t)(stop - text.data) + 1);
    }
    buffer_append_byte(out, '"');
}

static void write_list(Buffer *out, Value list) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < list.len && !out->overflowed; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        json_write(out, list.items[i]);
    }
    buffer_append_byte(out, ']');
}

static void write_object(Buffer *out, Value value) {
    Arena scratch = {0};
    Value object = value_force(value, &scratch);
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < object.len && !out->overflowed; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        json_write_string(out, object.members[i].key);
        buffer_append_byte(out, ':');
        json_write(out, object.members[i].value);
    }
    buffer_append_byte(out, '}');
    arena_free(&scratch);
}

void json_write(Buffer *out, Value value) {
    switch (value.kind) {
    case VALUE_BOOLEAN:
        buffer_append(out, value.boolean ? SLICE("true") : SLICE("false"));
        break;
    case VALUE_NUMBER:
        buffer_append(out, value_text(value));
        break;
    case VALUE_STRING:
        json_write_string(out, value_text(value));
        break;
    case VALUE_LIST:
        write_list(out, value);
        break;
    case VALUE_OBJECT:
    case VALUE_LAZY:
        write_object(out, value);
        break;
    case VALUE_BYTES:
    case VALUE_DURATION:
    case VALUE_TIME:
        buffer_append_byte(out, '"');
        if (value.kind == VALUE_BYTES)
            encoding_write_base64(out, value_text(value));
        else if (value.kind == VALUE_TIME)
            instant_write(out, value_instant(value));
        else
            clock_write_exact(out, value.duration);
        buffer_append_byte(out, '"');
        break;
    default:
        buffer_append(out, SLICE("null"));
    }
}

Slice json_plain_text(Value value, Arena *arena) {
    if (value.kind == VALUE_STRING)
        return value_text(value);
    Buffer json = {0};
    if (value.kind > VALUE_NIL && value.kind != VALUE_BYTES)
        json_write(&json, value);
    return buffer_finish(&json, arena);
}
