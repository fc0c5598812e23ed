#include "expr/preview.h"

#include "base/text.h"
#include "expr/builtin.h"
#include "expr/gap.h"
#include "secrets/secret_name.h"
#include "value/json.h"

enum { WELL_PAST_A_LINE = 400, MAX_STATUSES = 30, LONGEST_KEY = 60 };

static void write_status(Buffer *out, Value response, Arena *arena) {
    Value status = value_field(response, slice_of(name_text(NAME_STATUS)), arena);
    buffer_append(out, status.kind == VALUE_NUMBER ? value_text(status) : SLICE("---"));
}

static void write_responses(Buffer *out, Value list, Arena *arena) {
    buffer_append_byte(out, '[');
    for (uint32_t i = 0; i < list.len && i < MAX_STATUSES; i++) {
        buffer_append_text(out, i ? " " : "");
        write_status(out, list.items[i], arena);
    }
    buffer_format(out, "%s] (%u response%s, by status)", list.len > MAX_STATUSES ? " …" : "",
                  list.len, list.len == 1 ? "" : "s");
}

void preview_write_keys(Buffer *out, Value object, Arena *arena) {
    Value keys = builtin_first_keys_of(object, TRACE_MAX_NAMED, arena);
    size_t count = builtin_length_of(object, arena);
    if (keys.len == 0)
        buffer_append_text(out, "no keys");
    for (uint32_t i = 0; i < keys.len; i++) {
        Slice key = value_text(keys.items[i]);
        buffer_append_text(out, i ? ", " : "");
        if (key.len == 0 || key.len > LONGEST_KEY)
            buffer_append_text(out, key.len ? "a long key" : "\"\"");
        else
            text_write_visible(out, key);
    }
    if (count > keys.len)
        buffer_format(out, " and %zu more", count - keys.len);
}

static void write_text(Buffer *out, Slice text) {
    json_write_string(out, text_cut(text, PIECE_MAX_STRING));
    if (text.len > PIECE_MAX_STRING)
        buffer_append_text(out, "…");
}

static bool shows_only_keys(Value value) {
    return value.kind == VALUE_LAZY || (value.kind == VALUE_OBJECT && value.flags & VALUE_CASELESS);
}

static bool is_secret(Value value) {
    return value.flags & VALUE_CREDENTIAL || value.secrecy == VALUE_IS_SECRET;
}

Slice preview_key(Value value, Slice key) {
    return is_secret(value) ? SECRET_NAME_ANY : key;
}

static void write_data(Buffer *out, Value value);

static void write_collection(Buffer *out, Value value) {
    bool is_list = value.kind == VALUE_LIST;
    buffer_append_byte(out, is_list ? '[' : '{');
    for (uint32_t i = 0; i < value.len; i++) {
        buffer_append_text(out, i ? "," : "");
        if (out->len > WELL_PAST_A_LINE) {
            buffer_append_text(out, "…");
            break;
        }
        if (!is_list) {
            write_text(out, value.members[i].key);
            buffer_append_byte(out, ':');
        }
        write_data(out, is_list ? value.items[i] : value.members[i].value);
    }
    buffer_append_byte(out, is_list ? ']' : '}');
}

static void write_data(Buffer *out, Value value) {
    if (shows_only_keys(value))
        buffer_append_text(out, "{…}");
    else if (is_secret(value) && out->len) // inside another value, no key marks it
        buffer_append_text(out, "\"…\"");
    else if (value.kind == VALUE_TIME)
        instant_write(out, value_instant(value));
    else if (value.kind == VALUE_LIST || value.kind == VALUE_OBJECT)
        write_collection(out, value);
    else if (value.kind == VALUE_STRING || value.kind == VALUE_BYTES)
        write_text(out, value_text(value));
    else if (value.kind == VALUE_DURATION)
        clock_write_exact(out, value.duration);
    else if (value.kind == VALUE_ABSENT || value.kind == VALUE_NOT_APPLICABLE)
        buffer_append_text(out, gap_kind_words(value));
    else
        json_write(out, value);
}

bool preview_write(Buffer *out, Value value, bool reshaped, Arena *arena) {
    bool may_hold_text = KIND(value.kind) & (KINDS_TEXT | KIND(VALUE_LIST) | KIND(VALUE_OBJECT));
    if (value.kind == VALUE_LIST && value.len && place_is_response(value.items[0])) {
        write_responses(out, value, arena);
    } else if (place_is_response(value)) {
        write_status(out, value, arena);
        buffer_append_text(out, " (a response, by status)");
    } else if (shows_only_keys(value)) {
        buffer_append_text(out, "an object with ");
        preview_write_keys(out, value, arena);
    } else if (reshaped && may_hold_text && value.len) {
        buffer_format(out, "%s of length %zu", gap_kind_words(value),
                      builtin_length_of(value, arena));
    } else if (value.kind == VALUE_BYTES && !text_is_utf8(value_text(value))) {
        buffer_format(out, "%u byte%s", value.len, value.len == 1 ? "" : "s");
    } else {
        write_data(out, value);
        return true;
    }
    return false;
}
