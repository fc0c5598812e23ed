// The value model shared by JSON, YAML and expressions. A Value is 16 bytes, is passed by value,
// and borrows all that it points to. Values are immutable, so any thread may read one.
#pragma once

#include "base/arena.h"
#include "base/clock.h"

typedef enum {
    VALUE_ABSENT, // a missing key or index; a zeroed Value
    VALUE_NIL,
    VALUE_BOOLEAN,
    VALUE_NUMBER, // its text, in JSON's grammar
    VALUE_STRING, // unescaped; may hold NUL
    VALUE_LIST,
    VALUE_OBJECT, // members in the order written, no key twice
    VALUE_BYTES,
    VALUE_DURATION,
    VALUE_TIME,
    VALUE_NOT_APPLICABLE, // a timing phase that did not happen
    VALUE_LAZY,           // an object whose fields are built when they are read
} ValueKind;

typedef enum {
    VALUE_CASELESS = 1 << 0,   // an object whose keys match without case
    VALUE_INDEXED = 1 << 1,    // an object with a hash index after its members
    VALUE_NOT_JSON = 1 << 2,   // the string of a response body that was not JSON
    VALUE_TESTED = 1 << 3,     // a response that has passed every early test of its step
    VALUE_CREDENTIAL = 1 << 4, // a string that is secret because of where it came from
    VALUE_SORTED = 1 << 5,     // a caseless object whose keys are in order
    VALUE_URL_PATH = 1 << 6,   // a string that path() has encoded, which a URL takes as it is
    VALUE_SCRATCH =
        1 << 7, // a list that only the next step of its expression will read, and may overwrite
} ValueFlag;

// Whether a value comes of a secret.
typedef enum {
    VALUE_PUBLIC,
    VALUE_HOLDS_SECRET, // it needs no more hiding itself, but text that is computed from it does
    VALUE_IS_SECRET,    // a string or a number that every output must hide
} ValueSecrecy;

typedef struct Value Value;
typedef struct Member Member;
typedef struct Lazy Lazy;

struct Value {
    uint8_t kind;      // a ValueKind
    uint8_t flags;     // of ValueFlag
    uint8_t secrecy;   // a ValueSecrecy
    uint8_t url_marks; // of a string that was joined from parts: see expr/url_marks.h
    uint32_t len;      // bytes of text, items of a list, members of an object, or a time's nanos
    union {
        bool boolean;
        const char *text;
        const Value *items;
        const Member *members;
        Nanos duration;
        int64_t seconds; // of a time
        const Lazy *lazy;
    };
};

struct Member {
    Slice key;
    Value value;
};

typedef struct {
    // Absent where there is no such field. The result may live in the arena and is not cached.
    Value (*field)(const Lazy *lazy, Slice key, Arena *arena);
    // The list of its keys, as strings.
    Value (*keys)(const Lazy *lazy, Arena *arena);
    bool is_response;
    // In place of `field`, where many values share a Lazy and each has its index as its `len`.
    Value (*field_at)(const Lazy *lazy, uint32_t index, Slice key, Arena *arena);
} LazyType;

// The first member of whatever stands behind a lazy value.
struct Lazy {
    const LazyType *type;
};

static inline Value value_of_kind(ValueKind kind) {
    return (Value){.kind = (uint8_t)kind};
}

static inline Value value_boolean(bool boolean) {
    return (Value){.kind = VALUE_BOOLEAN, .boolean = boolean};
}

// A number, a string or bytes.
static inline Value value_of_text(ValueKind kind, Slice text) {
    return (Value){.kind = (uint8_t)kind, .len = (uint32_t)text.len, .text = text.data};
}

static inline Value value_string(Slice text) {
    return value_of_text(VALUE_STRING, text);
}

static inline Value value_list(const Value *items, size_t count) {
    return (Value){.kind = VALUE_LIST, .len = (uint32_t)count, .items = items};
}

static inline Value value_duration(Nanos duration) {
    return (Value){.kind = VALUE_DURATION, .duration = duration};
}

static inline Value value_time(Instant instant) {
    return (Value){.kind = VALUE_TIME, .len = instant.nanos, .seconds = instant.seconds};
}

static inline Instant value_instant(Value time) {
    return (Instant){time.seconds, time.len};
}

static inline Value value_lazy(const Lazy *lazy) {
    return (Value){.kind = VALUE_LAZY, .lazy = lazy};
}

// Of a number, a string or bytes.
static inline Slice value_text(Value value) {
    return (Slice){value.text, value.len};
}

// Whether it is a string or a number, either of which may stand where a file wants text.
static inline bool value_has_text(Value value) {
    return value.kind == VALUE_STRING || value.kind == VALUE_NUMBER;
}

// Empty for any other kind.
static inline Slice value_text_or_empty(Value value) {
    return value_has_text(value) ? value_text(value) : SLICE("");
}

// The items of a list, or the values of an object's members. Any other value has none.
static inline size_t value_child_count(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_OBJECT ? value.len : 0;
}

static inline Value value_child(Value value, size_t index) {
    return value.kind == VALUE_LIST ? value.items[index] : value.members[index].value;
}

// `data` is NULL in a list.
static inline Slice value_child_key(Value value, size_t index) {
    return value.kind == VALUE_LIST ? (Slice){0} : value.members[index].key;
}

Value value_integer(Arena *arena, int64_t integer);

// Copies the array of members, whose keys must differ, and indexes it if it is large.
Value value_object(Arena *arena, const Member *members, size_t count);

// The field of an object or a lazy value, in constant time; absent for any other kind. The arena
// is used only by a lazy value.
Value value_field(Value value, Slice key, Arena *arena);
// The same for a value that is not lazy, such as a part of a document.
static inline Value value_at(Value object, const char *key) {
    return value_field(object, slice_of(key), NULL);
}

// A lazy value as an object, one level deep. Any other value as it is.
Value value_force(Value value, Arena *arena);

// A deep copy that borrows nothing. Lazy values are forced.
Value value_copy(Value value, Arena *arena);

// Deep, by numeric value, and without regard to key order. Values of two kinds differ, except
// that bytes equal a string of the same bytes.
bool value_equal(Value a, Value b);
// The same for any two values that are equal.
uint64_t value_hash(Value value);

// As the expression language names types: "string", "list", "nil".
const char *value_kind_name(ValueKind kind);

// The members of an object: finding one by its key, and finding a key that stands twice.

// The position of the first member whose key an earlier one has, or `count` if there is none.
// In that case `object`, unless it is NULL, gets a copy of the members, indexed if they are many.
size_t object_build(const Member *members, size_t count, Arena *arena, Value *object);

// NULL if the object has no such key.
const Member *object_find(Value object, Slice key);

// A value that owns its memory, with a count of references that any thread may take or drop.
typedef struct SharedValue SharedValue;

// A deep copy, whose first reference is the arena's.
SharedValue *shared_value_new(Value value, Arena *holder);
// The value, which now lasts at least as long as the arena. Absent for NULL.
Value shared_value_hold(SharedValue *shared, Arena *holder);
