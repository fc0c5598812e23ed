#include "kinds/grpc/proto_encode.h"

#include "base/encoding.h"
#include "value/number.h"

#include <math.h>

typedef struct {
    const ProtoSet *set;
    Buffer *out;
    bool is_draft;
    unsigned depth;
    const ProtoPlace *place; // of the fault; it grows outwards as the calls return
    Arena *arena;
    Error *error;
} Encoder;

static bool write_message(Encoder *encoder, const ProtoType *type, Value value);

static bool expected(Encoder *encoder, const char *wanted, Value value) {
    return error_set(encoder->error, encoder->arena, "expected %s, not this %s", wanted,
                     value_kind_name(value.kind));
}

static bool fail_in(Encoder *encoder, Value parent, size_t index) {
    const ProtoPlace place = {value_child_key(parent, index), index, encoder->place};
    encoder->place = ARENA_COPY_ARRAY(encoder->arena, &place, 1);
    return false;
}

static bool is_gap(const Encoder *encoder, Value value) {
    return encoder->is_draft && value.kind == VALUE_STRING && value.len == 1 && !value.text[0];
}

// A number may also be given as a string.
static bool is_numeric(Value value) {
    return value_has_text(value) && value.len && number_scan(value_text(value)) == value.len;
}

static bool read_unsigned(Slice number, Arena *arena, uint64_t *bits) {
    int64_t lower = 0;
    if (slice_to_unsigned(number, UINT64_MAX, bits))
        return true;
    // As 1e19 is. The shift brings it within an int64.
    if (!number_apply(NUMBER_SUBTRACT, number, SLICE("9223372036854775808"), arena, &number,
                      &(Error){0}) ||
        !number_to_int64(number, &lower))
        return false;
    *bits = (uint64_t)lower + (UINT64_C(1) << 63);
    return true;
}

static bool read_integer(Encoder *encoder, ProtoKind kind, Value value, uint64_t *bits) {
    const ProtoKindInfo *info = &proto_kinds[kind];
    if (!is_numeric(value) || !number_is_integer(value_text(value)))
        return expected(encoder, "a whole number", value);
    int64_t integer = 0;
    bool fits = info->is_signed ? number_to_int64(value_text(value), &integer) &&
                                      (info->bits == 64 || integer == (int32_t)integer)
                                : read_unsigned(value_text(value), encoder->arena, bits) &&
                                      (info->bits == 64 || *bits <= UINT32_MAX);
    if (info->is_signed)
        *bits = !info->is_zigzag ? (uint64_t)integer
                : integer < 0    ? ~((uint64_t)integer << 1)
                                 : (uint64_t)integer << 1;
    return fits || error_set(encoder->error, encoder->arena,
                             "the number is outside the range of %s", info->name);
}

static bool read_real(Encoder *encoder, ProtoKind kind, Value value, uint64_t *bits) {
    const Slice text = value_text_or_empty(value);
    if (!is_numeric(value) && !slice_is_among(text, "NaN Infinity -Infinity"))
        return expected(encoder, "a number", value);
    const char *digits = arena_copy(encoder->arena, text).data;
    const union {
        double number;
        uint64_t bits;
    } wide = {strtod(digits, NULL)};
    const union {
        float number;
        uint32_t bits;
    } narrow = {strtof(digits, NULL)};
    *bits = kind == PROTO_FLOAT ? narrow.bits : wide.bits;
    return !is_numeric(value) ||
           (kind == PROTO_FLOAT ? isfinite(narrow.number) : isfinite(wide.number)) ||
           error_set(encoder->error, encoder->arena, "the number is outside the range of %s",
                     proto_kinds[kind].name);
}

static bool read_enum(Encoder *encoder, const ProtoType *type, Value value, uint64_t *bits) {
    if (value.kind == VALUE_NIL && type->form == FORM_NULL)
        return true;
    if (is_numeric(value))
        return read_integer(encoder, PROTO_ENUM, value, bits);
    if (value.kind != VALUE_STRING)
        return expected(encoder, "the name or the number of an enum's value", value);
    for (size_t i = 0; i < type->constant_count; i++) {
        *bits = (uint64_t)type->constants[i].number;
        if (slice_equal(type->constants[i].name, value_text(value)))
            return true;
    }
    Suggestion suggestion = {.typed = value_text(value)};
    for (size_t i = 0; i < type->constant_count; i++)
        suggestion_offer(&suggestion, type->constants[i].name);
    return error_set(encoder->error, encoder->arena, "%s has no value \"%.*s\"%s", type->name.data,
                     SLICE_ARG(suggestion.typed), suggestion_words(&suggestion, encoder->arena));
}

static bool write_number(Encoder *encoder, const ProtoField *field, Value value) {
    uint64_t bits = 0;
    bool is_read = true;
    if (field->kind == PROTO_BOOL && value.kind == VALUE_BOOLEAN)
        bits = value.boolean;
    else if (field->kind == PROTO_BOOL)
        is_read = expected(encoder, "true or false", value);
    else if (field->kind == PROTO_ENUM)
        is_read = read_enum(encoder, field->type, value, &bits);
    else if (proto_kinds[field->kind].bits)
        is_read = read_integer(encoder, field->kind, value, &bits);
    else
        is_read = read_real(encoder, field->kind, value, &bits);
    wire_write_number(encoder->out, proto_kinds[field->kind].wire, bits);
    return is_read;
}

static bool write_base64(Encoder *encoder, Value value) {
    return (value.kind == VALUE_STRING && encoding_read_base64(encoder->out, value_text(value))) ||
           error_set(encoder->error, encoder->arena,
                     "bytes are written in base64; for text, write {{ base64('…') }}");
}

static bool write_content(Encoder *encoder, const ProtoField *field, Value value) {
    if (is_gap(encoder, value))
        return true;
    if (proto_kind_is_number(field->kind))
        return write_number(encoder, field, value);
    if (field->type)
        return write_message(encoder, field->type, value);
    if (field->kind == PROTO_BYTES)
        return write_base64(encoder, value);
    if (value.kind != VALUE_STRING)
        return expected(encoder, "a string", value);
    buffer_append(encoder->out, value_text(value));
    return true;
}

static bool write_value(Encoder *encoder, const ProtoField *field, Value value) {
    const WireType type = proto_kinds[field->kind].wire;
    wire_write_tag(encoder->out, field->number, type);
    const size_t start = encoder->out->len;
    if (!write_content(encoder, field, value))
        return false;
    if (type == WIRE_BYTES)
        wire_insert_length(encoder->out, start);
    else if (type == WIRE_GROUP)
        wire_write_tag(encoder->out, field->number, WIRE_GROUP_END);
    return true;
}

static bool write_list(Encoder *encoder, const ProtoField *field, Value list) {
    if (list.kind != VALUE_LIST)
        return expected(encoder, "a list", list);
    const bool is_packed = field->is_packed && list.len;
    if (is_packed)
        wire_write_tag(encoder->out, field->number, WIRE_BYTES);
    const size_t start = encoder->out->len;
    for (size_t i = 0; i < list.len; i++)
        if (!(is_packed ? write_content : write_value)(encoder, field, list.items[i]))
            return fail_in(encoder, list, i);
    if (is_packed)
        wire_insert_length(encoder->out, start);
    return true;
}

static bool write_map(Encoder *encoder, const ProtoField *field, Value map) {
    if (map.kind != VALUE_OBJECT)
        return expected(encoder, "a map", map);
    const ProtoField *parts = field->type->fields;
    for (size_t i = 0; i < map.len; i++) {
        const Slice key = map.members[i].key;
        const bool is_boolean = parts[0].kind == PROTO_BOOL && slice_is_among(key, "true false");
        wire_write_tag(encoder->out, field->number, WIRE_BYTES);
        const size_t start = encoder->out->len;
        if (!write_value(encoder, &parts[0],
                         is_boolean ? value_boolean(slice_is(key, "true")) : value_string(key)) ||
            !write_value(encoder, &parts[1], map.members[i].value))
            return fail_in(encoder, map, i);
        wire_insert_length(encoder->out, start);
    }
    return true;
}

static bool write_field(Encoder *encoder, const ProtoField *field, Value value) {
    if (is_gap(encoder, value))
        return true;
    if (proto_field_is_map(field))
        return write_map(encoder, field, value);
    return (field->is_repeated ? write_list : write_value)(encoder, field, value);
}

static const ProtoField *find_field(Encoder *encoder, const ProtoType *type, Slice key) {
    for (size_t i = 0; i < type->field_count; i++)
        if (slice_equal(type->fields[i].json_name, key) || slice_equal(type->fields[i].name, key))
            return &type->fields[i];
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < type->field_count; i++) {
        suggestion_offer(&suggestion, type->fields[i].json_name);
        suggestion_offer(&suggestion, type->fields[i].name);
    }
    error_set(encoder->error, encoder->arena, "%s has no field \"%.*s\"%s", type->name.data,
              SLICE_ARG(key), suggestion_words(&suggestion, encoder->arena));
    return NULL;
}

// Null leaves a field unset, unless it is a value of the field's type.
static bool is_unset(const ProtoField *field, Value value) {
    return value.kind == VALUE_NIL &&
           (field->is_repeated || !field->type ||
            (field->type->form != FORM_VALUE && field->type->form != FORM_NULL));
}

static bool write_members(Encoder *encoder, const ProtoType *type, Value object, bool is_in_any) {
    if (object.kind != VALUE_OBJECT)
        return expected(encoder, arena_format(encoder->arena, "a map for %s", type->name.data).data,
                        object);
    // The key that has set each field, and then each oneof.
    Slice *setters = ARENA_ARRAY(encoder->arena, Slice, type->field_count + type->oneof_count);
    for (size_t i = 0; i < object.len; i++) {
        const Member *member = &object.members[i];
        if (is_in_any && slice_is(member->key, "@type"))
            continue;
        const ProtoField *field = find_field(encoder, type, member->key);
        if (!field)
            return fail_in(encoder, object, i);
        if (is_unset(field, member->value) || is_gap(encoder, member->value))
            continue;
        Slice *setter = field->oneof ? &setters[type->field_count + field->oneof - 1]
                                     : &setters[field - type->fields];
        if (setter->data) {
            error_set(encoder->error, encoder->arena, "%s takes only one of %.*s and %.*s",
                      type->name.data, SLICE_ARG(*setter), SLICE_ARG(member->key));
            return fail_in(encoder, object, i);
        }
        *setter = member->key;
        if (!write_field(encoder, field, member->value))
            return fail_in(encoder, object, i);
    }
    return true;
}

static bool write_any(Encoder *encoder, Value any) {
    const Value url = value_at(any, "@type");
    if ((any.kind == VALUE_OBJECT && any.len == 0) || is_gap(encoder, url))
        return true;
    if (url.kind != VALUE_STRING)
        return expected(encoder, "a map with \"@type\"", any);
    const ProtoType *type = proto_set_find_url(encoder->set, value_text(url));
    const Value bytes = value_at(any, "@bytes"), inner = value_at(any, "value");
    wire_write_bytes(encoder->out, 1, value_text(url));
    wire_write_tag(encoder->out, 2, WIRE_BYTES);
    const size_t start = encoder->out->len;
    bool is_written = false;
    if (bytes.kind != VALUE_ABSENT && any.len == 2)
        is_written = is_gap(encoder, bytes) || write_base64(encoder, bytes);
    else if (!type)
        error_set(encoder->error, encoder->arena,
                  "the type \"%.*s\" is not known; give proto a file that imports it",
                  SLICE_ARG(value_text(url)));
    else if (proto_type_is_plain(type))
        is_written = write_members(encoder, type, any, true);
    else if (inner.kind == VALUE_ABSENT || any.len != 2)
        expected(encoder, "a map with only \"@type\" and \"value\"", any);
    else
        is_written = write_message(encoder, type, inner);
    wire_insert_length(encoder->out, start);
    return is_written;
}

static void write_seconds(Buffer *out, int64_t seconds, int64_t nanos) {
    wire_write_tag(out, 1, WIRE_VARINT);
    wire_write_number(out, WIRE_VARINT, (uint64_t)seconds);
    wire_write_tag(out, 2, WIRE_VARINT);
    wire_write_number(out, WIRE_VARINT, (uint64_t)nanos);
}

static bool write_timestamp(Encoder *encoder, Value value) {
    const Slice text = value_text_or_empty(value);
    Instant instant;
    if (!instant_is_date_time(text) || !instant_parse(text, &instant) ||
        instant.seconds < PROTO_FIRST_SECOND || instant.seconds > PROTO_LAST_SECOND)
        return expected(encoder, "a time such as \"2030-01-31T12:00:00Z\"", value);
    write_seconds(encoder->out, instant.seconds, instant.nanos);
    return true;
}

// Protobuf's own form reaches further than vero's durations, which are taken too.
static bool write_duration(Encoder *encoder, Value value) {
    Slice text = value.kind == VALUE_STRING ? value_text(value) : SLICE("");
    const int64_t sign = slice_at(text, 0) == '-' ? -1 : 1;
    text = slice_skip(text, sign < 0);
    Slice fraction = slice_take(text, text.len - 1);
    const Slice whole = slice_split(&fraction, '.');
    uint64_t seconds = 0, nanos = 0;
    Nanos length = 0;
    if (slice_ends_with(text, SLICE("s")) &&
        slice_to_unsigned(whole, PROTO_LONGEST_DURATION, &seconds) &&
        (!fraction.data || (fraction.len <= 9 && slice_to_unsigned(fraction, SECOND, &nanos)))) {
        for (size_t digits = fraction.data ? fraction.len : 0; digits < 9; digits++)
            nanos *= 10;
        write_seconds(encoder->out, sign * (int64_t)seconds, sign * (int64_t)nanos);
    } else if (clock_parse_duration(text, &length)) {
        write_seconds(encoder->out, sign * (length / SECOND), sign * (length % SECOND));
    } else {
        return expected(encoder, "a duration such as \"1.5s\"", value);
    }
    return true;
}

static bool write_field_mask(Encoder *encoder, Value value) {
    if (value.kind != VALUE_STRING)
        return expected(encoder, "paths in one string, such as \"name,address.zipCode\"", value);
    for (Slice rest = value_text(value); value.len && rest.data;) {
        const Slice path = slice_split(&rest, ',');
        wire_write_tag(encoder->out, 1, WIRE_BYTES);
        const size_t start = encoder->out->len;
        for (size_t i = 0; i < path.len; i++) {
            if (ascii_is_upper(path.data[i]))
                buffer_append_byte(encoder->out, '_');
            buffer_append_byte(encoder->out, ascii_lower(path.data[i]));
        }
        wire_insert_length(encoder->out, start);
    }
    return true;
}

static bool write_form(Encoder *encoder, const ProtoType *type, Value value) {
    static const uint8_t json_fields[VALUE_LAZY + 1] = {
        [VALUE_NUMBER] = JSON_NUMBER, [VALUE_STRING] = JSON_STRING, [VALUE_BOOLEAN] = JSON_BOOL,
        [VALUE_OBJECT] = JSON_STRUCT, [VALUE_LIST] = JSON_LIST,
    };
    switch (type->form) {
    case FORM_ANY:
        return write_any(encoder, value);
    case FORM_TIMESTAMP:
        return write_timestamp(encoder, value);
    case FORM_DURATION:
        return write_duration(encoder, value);
    case FORM_FIELD_MASK:
        return write_field_mask(encoder, value);
    case FORM_WRAPPER:
        return write_field(encoder, type->fields, value);
    case FORM_VALUE:
        return write_field(encoder, &type->fields[json_fields[value.kind]], value);
    default:
        return write_members(encoder, type, value, false);
    }
}

static bool write_message(Encoder *encoder, const ProtoType *type, Value value) {
    if (encoder->depth == WIRE_MAX_DEPTH)
        return error_set(encoder->error, encoder->arena, "messages nest more than 100 deep");
    encoder->depth++;
    bool is_written = is_gap(encoder, value) || write_form(encoder, type, value);
    encoder->depth--;
    return is_written;
}

bool proto_encode(const ProtoSet *set, const ProtoType *type, Value value, Buffer *out,
                  Arena *arena, Error *error) {
    Encoder encoder = {set, out, .arena = arena, .error = error};
    if (write_message(&encoder, type, value))
        return !out->overflowed || error_set(error, arena, "the message is over 1 GiB");
    Buffer path = {0};
    for (const ProtoPlace *place = encoder.place; place; place = place->inner) {
        if (place->key.data)
            buffer_format(&path, ".%.*s", SLICE_ARG(place->key));
        else
            buffer_format(&path, "[%zu]", place->index);
    }
    return error_set(error, arena, "json%s: %s", buffer_finish(&path, arena).data,
                     error->message.data);
}

bool proto_check_draft(const ProtoSet *set, const ProtoType *type, Value draft, Arena *arena,
                       const ProtoPlace **place, Error *error) {
    Buffer out = {0};
    Encoder encoder = {set, &out, .is_draft = true, .arena = arena, .error = error};
    bool fits = write_message(&encoder, type, draft);
    *place = encoder.place;
    buffer_free(&out);
    return fits;
}
