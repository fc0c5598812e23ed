// Reads the fields of a log's line, trusting none. A field that is absent has its default; one of
// the wrong type or out of range gives that default too, and is noted as the line's fault.
#pragma once

#include "log/log_names.h"
#include "value/value.h"

// Leaves room to add one time to another.
#define LOG_MAX_TIME ((uint64_t)1 << 56)
#define LOG_MAX_SIZE ((uint64_t)1 << 40)

typedef struct {
    Arena arena;       // lasts as long as the line
    const char *fault; // the key of the first field at fault, or NULL
} LogReading;

typedef struct {
    LogReading *reading;
    const char *key;
    Value value;
} LogField;

static inline bool log_field_is_there(LogField field) {
    return field.value.kind != VALUE_ABSENT && field.value.kind != VALUE_NIL;
}

// Notes the field as at fault unless `is_right`, which it returns.
static inline bool log_field_check(LogField field, bool is_right) {
    if (!is_right && !field.reading->fault)
        field.reading->fault = field.key;
    return is_right;
}

static inline bool log_field_is_of_kind(LogField field, ValueKind kind) {
    return log_field_is_there(field) && log_field_check(field, field.value.kind == kind);
}

// A member of an object. Inlined, it compares keys as constants, which value_field cannot.
static inline __attribute__((always_inline)) LogField log_field(LogField object, const char *key) {
    uint32_t count = log_field_is_of_kind(object, VALUE_OBJECT) ? object.value.len : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Member *member = &object.value.members[i];
        if (slice_equal(slice_of(key), member->key))
            return (LogField){object.reading, key, member->value};
    }
    return (LogField){object.reading, key, {0}};
}

static inline uint32_t log_field_length(LogField list) {
    return log_field_is_of_kind(list, VALUE_LIST) ? list.value.len : 0;
}

static inline LogField log_field_item(LogField list, uint32_t index) {
    list.value = index < log_field_length(list) ? list.value.items[index] : (Value){0};
    return list;
}

bool log_field_flag(LogField field);
uint64_t log_field_number(LogField field, uint64_t max);
uint32_t log_field_count(LogField field);
Nanos log_field_time(LogField field);
// It must be there, and below `count`.
uint32_t log_field_index(LogField field, uint32_t count);
// The same for one that counts from 1. Returns it counted from 0.
uint32_t log_field_ordinal(LogField field, uint32_t count);
uint64_t log_field_fingerprint(LogField field);
// A word that only a later release knows reads as value 0.
unsigned log_field_name(LogField field, LogNames *names);

// Borrowed from the line.
Slice log_field_text(LogField field);
Slice log_field_copy(LogField field, Arena *arena);
