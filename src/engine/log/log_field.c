#include "log/log_field.h"

#include "base/encoding.h"

bool log_field_flag(LogField field) {
    return log_field_is_of_kind(field, VALUE_BOOLEAN) && field.value.boolean;
}

uint64_t log_field_number(LogField field, uint64_t max) {
    uint64_t number = 0;
    bool fits = log_field_is_of_kind(field, VALUE_NUMBER) &&
                log_field_check(field, slice_to_unsigned(value_text(field.value), max, &number));
    return fits ? number : 0;
}

uint32_t log_field_count(LogField field) {
    return (uint32_t)log_field_number(field, INT32_MAX);
}

Nanos log_field_time(LogField field) {
    return (Nanos)log_field_number(field, LOG_MAX_TIME);
}

uint32_t log_field_index(LogField field, uint32_t count) {
    uint32_t index = log_field_count(field);
    return log_field_check(field, log_field_is_there(field) && index < count) ? index : 0;
}

uint32_t log_field_ordinal(LogField field, uint32_t count) {
    uint32_t index = log_field_count(field) - 1;
    return log_field_check(field, index < count) ? index : 0;
}

uint64_t log_field_fingerprint(LogField field) {
    Slice digits = log_field_text(field);
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < digits.len; i++) {
        int digit = encoding_hex_digit(digits.data[i]);
        if (!log_field_check(field, digit >= 0))
            return 0;
        fingerprint = fingerprint << 4 | (unsigned)digit;
    }
    return fingerprint;
}

unsigned log_field_name(LogField field, LogNames *names) {
    Slice word = log_field_text(field);
    for (unsigned value = 0; word.len && names(value); value++)
        if (slice_is(word, names(value)))
            return value;
    return 0;
}

static Slice decode_base64(LogField field) {
    LogField encoded = log_field(field, "base64");
    Buffer bytes = {0};
    log_field_check(field, encoded.value.kind == VALUE_STRING &&
                               encoding_read_base64(&bytes, value_text(encoded.value)));
    return buffer_finish(&bytes, &field.reading->arena);
}

Slice log_field_text(LogField field) {
    if (field.value.kind == VALUE_OBJECT)
        return decode_base64(field);
    return log_field_is_of_kind(field, VALUE_STRING) ? value_text(field.value) : SLICE("");
}

Slice log_field_copy(LogField field, Arena *arena) {
    Slice text = log_field_text(field);
    return text.len ? arena_copy(arena, text) : SLICE("");
}
