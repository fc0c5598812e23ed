// Moves the fields of a log's line between JSON and memory. Each call names one field, and writes
// it or reads it according to the codec, so the format is declared once for both.
//
// A key is that of a member of the object in hand, or NULL for the next item of a list. Writing
// changes no field. Reading trusts none: an absent field has its default, and so has one of the
// wrong type or out of range, which is also noted as the line's fault.
//
// It writes without cJSON, whose trees add about 15% to the CPU time of a run with a log.
#pragma once

#include "secrets/scrubber.h"
#include "value/value.h"

// Leaves room to add one time to another.
#define LOG_MAX_TIME ((uint64_t)1 << 56)
#define LOG_MAX_SIZE ((uint64_t)1 << 40)

enum { LOG_MAX_DEPTH = 8 };

typedef struct {
    Value *value;
    const char *key; // its own, or that of the list that it is in
    uint32_t next;   // item
} LogLevel;

// It writes, until log_codec_parse has given it a line to read.
typedef struct {
    bool reads;
    // Hides secrets in what is written. In reading, it hides those that were learnt late, in the
    // line's own tree. May be NULL.
    Scrubber *scrubber;
    Buffer out, scratch;
    size_t body_cap;
    Arena arena; // lasts as long as the line that is read
    Arena *keep; // takes copies of what is read; NULL borrows from the line
    Value tree;
    LogLevel levels[LOG_MAX_DEPTH];
    uint32_t depth;
    const char *fault; // the key of the first field at fault, or NULL
    bool has_changed;  // the tree, by a late secret
} LogCodec;

// False if the text is not JSON. It frees the line before.
bool log_codec_parse(LogCodec *log, Slice text);
void log_codec_free(LogCodec *log);

// In reading, notes the field as at fault unless `is_right`. Returns `is_right`.
bool log_check(LogCodec *log, const char *key, bool is_right);
// In reading, whether the field is there. In writing, `is_written`.
bool log_has(LogCodec *log, const char *key, bool is_written);
// Of the next item that will be read.
ValueKind log_next_kind(const LogCodec *log);

// Into an object or a list, which reads as empty if it is absent.
void log_enter(LogCodec *log, const char *key, ValueKind kind);
// Into an object, if log_has it.
bool log_enter_if(LogCodec *log, const char *key, bool is_written);
void log_leave(LogCodec *log, ValueKind kind);
// For what is being read.
Arena *log_arena(LogCodec *log);
// Zeroed room for the items of the list that is being read.
void *log_room(LogCodec *log, size_t item_size);

// Runs the statement for each `Type *item`. An empty list is written only `if_empty`.
#define LOG_LIST(log, key, if_empty, Type, items, count, ...)                                      \
    do {                                                                                           \
        if (!(log)->reads && !(if_empty) && (count) == 0)                                          \
            break;                                                                                 \
        log_enter(log, key, VALUE_LIST);                                                           \
        if ((log)->reads) {                                                                        \
            (items) = log_room(log, sizeof(Type));                                                 \
            (count) = (log)->levels[(log)->depth].value->len;                                      \
        }                                                                                          \
        for (size_t index = 0; index < (count); index++) {                                         \
            __typeof__(Type) *item = (__typeof__(Type) *)&(items)[index];                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        log_leave(log, VALUE_LIST);                                                                \
    } while (0)
// The same where each item is an object.
#define LOG_OBJECTS(log, key, if_empty, Type, items, count, ...)                                   \
    LOG_LIST(log, key, if_empty, Type, items, count, log_enter(log, NULL, VALUE_OBJECT);           \
             __VA_ARGS__; log_leave(log, VALUE_OBJECT))

// The word for a value of an enum, or NULL past the last. A released word never changes.
typedef const char *LogWords(unsigned value);

// These return what they read, for the macros below, which take a field of any integer type.
uint64_t log_number(LogCodec *log, const char *key, uint64_t number, uint64_t max);
uint64_t log_optional(LogCodec *log, const char *key, uint64_t number, uint64_t none, uint64_t max);
uint64_t log_index(LogCodec *log, const char *key, uint64_t index, uint64_t first, uint64_t count);
unsigned log_word(LogCodec *log, const char *key, unsigned value, LogWords *words, bool is_strict);

#define LOG_ASSIGN(log, field, call)                                                               \
    ((log)->reads ? (void)((field) = (__typeof__(field))(call)) : (void)(call))
#define LOG_NUMBER(log, key, field, max)                                                           \
    LOG_ASSIGN(log, field, log_number(log, key, (uint64_t)(field), max))
// It is left out where it is `none`.
#define LOG_OPTIONAL(log, key, field, none, max)                                                   \
    LOG_ASSIGN(log, field, log_optional(log, key, (uint64_t)(field), (uint64_t)(none), max))
// It must be there, and below `count`. The log counts it from `first`, and memory from 0.
#define LOG_INDEX(log, key, field, first, count)                                                   \
    LOG_ASSIGN(log, field, log_index(log, key, field, first, count))
// A word that only a later release knows reads as 0.
#define LOG_WORD(log, key, field, words)                                                           \
    LOG_ASSIGN(log, field, log_word(log, key, field, words, false))
// Here it is a fault.
#define LOG_KNOWN_WORD(log, key, field, words)                                                     \
    LOG_ASSIGN(log, field, log_word(log, key, field, words, true))

// It is left out where it is false.
void log_flag(LogCodec *log, const char *key, bool *flag);
void log_fingerprint(LogCodec *log, const char *key, uint64_t *fingerprint);

// Text is a string, or {"base64":…} where it is not UTF-8.

// What tells a task or an operation from the others, and so is never hidden.
void log_name(LogCodec *log, const char *key, Slice *name);
// Text that may hold a secret. A member that is empty is left out.
void log_text(LogCodec *log, const char *key, Slice *text);
// The same for text that has its own way of scrubbing: it writes what the caller has put in
// log_scratch.
void log_scrubbed(LogCodec *log, const char *key, Slice *text);
// Emptied.
Buffer *log_scratch(LogCodec *log);
