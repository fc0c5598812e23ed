#include "log/log_codec.h"

#include "base/encoding.h"
#include "base/text.h"
#include "report/printer.h"
#include "value/json.h"
#include "value/json_string.h"

// Holds the tree of a usual line.
enum { LINE_STORAGE = 16 << 10 };

bool log_codec_parse(LogCodec *log, Slice text) {
    arena_free(&log->arena);
    log->arena = arena_over(buffer_reserve(&log->out, LINE_STORAGE), LINE_STORAGE);
    log->reads = true;
    log->levels[0] = (LogLevel){&log->tree, "type", 0};
    log->keep = NULL;
    log->fault = NULL;
    log->has_changed = false;
    return json_parse(text, &log->arena, &log->tree, &(Error){0});
}

void log_codec_free(LogCodec *log) {
    arena_free(&log->arena);
    buffer_free(&log->out);
    buffer_free(&log->scratch);
}

bool log_check(LogCodec *log, const char *key, bool is_right) {
    if (!is_right && !log->fault)
        log->fault = key ? key : log->levels[log->depth].key;
    return is_right;
}

// NULL where it is absent or null.
static Value *take(LogCodec *log, const char *key) {
    LogLevel *level = &log->levels[log->depth];
    const Value *parent = level->value, *found = NULL;
    if (!key && parent->kind == VALUE_LIST && level->next < parent->len)
        found = &parent->items[level->next++];
    Slice name = key ? slice_of(key) : SLICE("");
    for (uint32_t i = 0; key && !found && parent->kind == VALUE_OBJECT && i < parent->len; i++)
        if (slice_equal(parent->members[i].key, name))
            found = &parent->members[i].value;
    return found && found->kind != VALUE_NIL ? (Value *)found : NULL;
}

static Value *take_kind(LogCodec *log, const char *key, ValueKind kind) {
    Value *value = take(log, key);
    return value && log_check(log, key, value->kind == kind) ? value : NULL;
}

bool log_has(LogCodec *log, const char *key, bool is_written) {
    return log->reads ? take(log, key) != NULL : is_written;
}

ValueKind log_next_kind(const LogCodec *log) {
    const LogLevel *level = &log->levels[log->depth];
    return level->value->items[level->next].kind;
}

static void write_quoted(Buffer *out, Slice plain) {
    char *at = buffer_reserve(out, plain.len + 2);
    if (!at)
        return;
    at[0] = at[plain.len + 1] = '"';
    memcpy(at + 1, plain.data, plain.len);
    out->len += plain.len + 2;
}

static Buffer *write_key(LogCodec *log, const char *key) {
    Buffer *out = &log->out;
    char last = out->data[out->len - 1];
    if (last != '{' && last != '[')
        buffer_append_byte(out, ',');
    if (key) {
        write_quoted(out, slice_of(key));
        buffer_append_byte(out, ':');
    }
    return out;
}

void log_enter(LogCodec *log, const char *key, ValueKind kind) {
    static Value absent;
    if (!log->reads) {
        buffer_append_byte(write_key(log, key), kind == VALUE_LIST ? '[' : '{');
        return;
    }
    Value *value = take_kind(log, key, kind);
    LogLevel level = {value ? value : &absent, key ? key : log->levels[log->depth].key, 0};
    log->levels[++log->depth] = level;
}

bool log_enter_if(LogCodec *log, const char *key, bool is_written) {
    bool is_there = log_has(log, key, is_written);
    if (is_there)
        log_enter(log, key, VALUE_OBJECT);
    return is_there;
}

void log_leave(LogCodec *log, ValueKind kind) {
    if (log->reads)
        log->depth--;
    else
        buffer_append_byte(&log->out, kind == VALUE_LIST ? ']' : '}');
}

Arena *log_arena(LogCodec *log) {
    return log->keep ? log->keep : &log->arena;
}

void *log_room(LogCodec *log, size_t item_size) {
    return arena_zeroed(log_arena(log), log->levels[log->depth].value->len, item_size);
}

uint64_t log_number(LogCodec *log, const char *key, uint64_t number, uint64_t max) {
    if (!log->reads) {
        buffer_append_unsigned(write_key(log, key), number);
        return number;
    }
    const Value *value = take_kind(log, key, VALUE_NUMBER);
    return value && log_check(log, key, slice_to_unsigned(value_text(*value), max, &number))
               ? number
               : 0;
}

uint64_t log_optional(LogCodec *log, const char *key, uint64_t number, uint64_t none,
                      uint64_t max) {
    return log_has(log, key, number != none) ? log_number(log, key, number, max) : none;
}

uint64_t log_index(LogCodec *log, const char *key, uint64_t index, uint64_t first, uint64_t count) {
    bool is_there = key ? log_has(log, key, true) : !log->reads || log_next_kind(log) != VALUE_NIL;
    index = log_number(log, key, index + first, INT32_MAX) - first;
    return !log->reads || log_check(log, key, is_there && index < count) ? index : 0;
}

void log_flag(LogCodec *log, const char *key, bool *flag) {
    if (log->reads) {
        const Value *value = take_kind(log, key, VALUE_BOOLEAN);
        *flag = value && value->boolean;
    } else if (*flag) {
        buffer_append(write_key(log, key), SLICE("true"));
    }
}

// Borrowed from the line.
static Slice bytes_of(LogCodec *log, const char *key, const Value *value) {
    if (!value || value->kind != VALUE_OBJECT)
        return value && log_check(log, key, value->kind == VALUE_STRING) ? value_text(*value)
                                                                         : SLICE("");
    Value encoded = value_at(*value, "base64");
    Buffer bytes = {0};
    log_check(log, key,
              encoded.kind == VALUE_STRING && encoding_read_base64(&bytes, value_text(encoded)));
    return buffer_finish(&bytes, &log->arena);
}

static void write_bytes(LogCodec *log, const char *key, Slice bytes) {
    Buffer *out = write_key(log, key);
    bytes = bytes.len ? bytes : SLICE("");
    const char *end = bytes.data + bytes.len;
    if (json_string_run(bytes.data, end, JSON_RUN_ASCII) == end) {
        write_quoted(out, bytes);
    } else if (text_is_utf8(bytes)) {
        json_write_string(out, bytes);
    } else {
        buffer_append(out, SLICE("{\"base64\":\""));
        encoding_write_base64(out, bytes);
        buffer_append(out, SLICE("\"}"));
    }
}

unsigned log_word(LogCodec *log, const char *key, unsigned value, LogWords *words, bool is_strict) {
    if (!log->reads) {
        write_quoted(write_key(log, key), slice_of(words(value)));
        return value;
    }
    Slice word = bytes_of(log, key, take(log, key));
    for (value = 0; word.len && words(value); value++)
        if (slice_is(word, words(value)))
            return value;
    log_check(log, key, !is_strict);
    return 0;
}

void log_fingerprint(LogCodec *log, const char *key, uint64_t *fingerprint) {
    if (!log->reads) {
        uint64_t ordered = htobe64(*fingerprint);
        encoding_write_hex(log_scratch(log), (Slice){(const char *)&ordered, sizeof ordered});
        write_bytes(log, key, buffer_slice(&log->scratch));
        return;
    }
    Slice digits = bytes_of(log, key, take(log, key));
    for (size_t i = 0; i < digits.len; i++) {
        int digit = encoding_hex_digit(digits.data[i]);
        if (log_check(log, key, digit >= 0))
            *fingerprint = *fingerprint << 4 | (unsigned)digit;
    }
}

static Slice kept(LogCodec *log, Slice text) {
    return log->keep && text.len ? arena_copy(log->keep, text) : text;
}

void log_name(LogCodec *log, const char *key, Slice *name) {
    if (log->reads)
        *name = kept(log, bytes_of(log, key, take(log, key)));
    else
        write_bytes(log, key, *name);
}

void log_scrubbed(LogCodec *log, const char *key, Slice *text) {
    if (!log->reads) {
        write_bytes(log, key, buffer_slice(&log->scratch));
        return;
    }
    Value *value = take(log, key);
    *text = kept(log, bytes_of(log, key, value));
    if (!value || !log->scrubber ||
        !printer_hide_late(log->scrubber, log_scratch(log), *text, false))
        return;
    *text = arena_copy(&log->arena, buffer_slice(&log->scratch));
    const Member encoded = {SLICE("base64"), value_of_text(VALUE_BYTES, *text)};
    *value = text_is_utf8(*text) ? value_string(*text) : value_object(&log->arena, &encoded, 1);
    log->has_changed = true;
}

void log_text(LogCodec *log, const char *key, Slice *text) {
    if (!log->reads && key && !text->len)
        return;
    if (!log->reads)
        scrubber_write_text(log->scrubber, log_scratch(log), *text);
    log_scrubbed(log, key, text);
}

Buffer *log_scratch(LogCodec *log) {
    buffer_clear(&log->scratch);
    return &log->scratch;
}
