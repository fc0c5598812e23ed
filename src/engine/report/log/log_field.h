// Reads the fields of a log's line, trusting none. A field that is absent has its default; one of
// the wrong type or out of range gives that default too, and is noted as the line's fault.
#pragma once

#include "report/log/log_names.h"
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

// A member of an object.
LogField log_field(LogField object, const char *key);
// How many items a list has, and one of them.
uint32_t log_field_length(LogField list);
LogField log_field_item(LogField list, uint32_t index);

static inline bool log_field_is_there(LogField field) {
    return field.value.kind != VALUE_ABSENT && field.value.kind != VALUE_NIL;
}

// Notes the field as at fault unless `is_right`, which it returns.
bool log_field_check(LogField field, bool is_right);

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
