#include "kinds/grpc/proto_decode.h"

#include "base/encoding.h"
#include "base/text.h"
#include "value/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { SCRATCH_WORDS = 512 };

typedef struct {
    const ProtoSet *set;
    Buffer *out;
    Arena scratch;
    unsigned depth;
    Arena *arena;
    Error *error;
} Decoder;

// A field may stand many times in a message, and in any order.
typedef struct Occurrence {
    WireField wire;
    struct Occurrence *next;
} Occurrence;

typedef struct {
    Occurrence *first, *last;
} Occurrences;

static bool write_message(Decoder *decoder, const ProtoType *type, Slice message);

static bool fail(Decoder *decoder, Slice name, const char *fault) {
    return error_set(decoder->error, decoder->arena, "%.*s %s", SLICE_ARG(name), fault);
}

static bool fits(const ProtoField *field, WireType type) {
    return type == proto_kinds[field->kind].wire ||
           (type == WIRE_BYTES && field->is_repeated && proto_kind_is_number(field->kind));
}

// One list for each field of the type, or NULL. Of a oneof only the last field stays. To skip a
// field of another wire type, as protobuf does, would pass its default value off as the server's.
static Occurrences *gather(Decoder *decoder, const ProtoType *type, Slice message) {
    Occurrences *all = ARENA_ARRAY(&decoder->scratch, Occurrences, type->field_count);
    Occurrences **chosen = ARENA_ARRAY(&decoder->scratch, Occurrences *, type->oneof_count + 1);
    for (WireField wire; wire_read(&message, &wire);) {
        const ProtoField *field = proto_type_field(type, wire.number);
        if (!field)
            continue;
        if (!fits(field, wire.type)) {
            error_set(decoder->error, decoder->arena,
                      "the field %.*s of %s is no %s; are the types those of the server?",
                      SLICE_ARG(field->name), type->name.data, proto_kinds[field->kind].name);
            return NULL;
        }
        Occurrences *list = &all[field - type->fields];
        if (field->oneof && chosen[field->oneof] && chosen[field->oneof] != list)
            *chosen[field->oneof] = (Occurrences){0};
        chosen[field->oneof] = list;
        Occurrence *occurrence = ARENA_NEW(&decoder->scratch, Occurrence);
        occurrence->wire = wire;
        *(list->last ? &list->last->next : &list->first) = occurrence;
        list->last = occurrence;
    }
    if (!message.len)
        return all;
    fail(decoder, type->name, "is malformed");
    return NULL;
}

static WireField last_of(Occurrences list) {
    return list.last ? list.last->wire : (WireField){.bytes = SLICE("")};
}

// The parts of a message merge, and of any other value the last counts.
static WireField merge(Decoder *decoder, const ProtoField *field, Occurrences list) {
    if (list.first == list.last || !field->type || field->kind == PROTO_ENUM)
        return last_of(list);
    Buffer joined = {0};
    for (const Occurrence *it = list.first; it; it = it->next)
        buffer_append(&joined, it->wire.bytes);
    return (WireField){.bytes = buffer_finish(&joined, &decoder->scratch)};
}

// With the fewest digits that read back as the same number.
static void write_real(Buffer *out, double number, bool is_float) {
    if (!isfinite(number)) {
        buffer_append_text(out, isnan(number) ? "\"NaN\""
                                : number > 0  ? "\"Infinity\""
                                              : "\"-Infinity\"");
        return;
    }
    char text[32];
    bool is_tiny = is_float ? !isnormal((float)number) : !isnormal(number);
    for (int digits = is_tiny ? 1 : is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_float ? (double)strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    buffer_append_text(out, text);
}

static void write_integer(Buffer *out, ProtoKind kind, uint64_t bits) {
    const ProtoKindInfo *info = &proto_kinds[kind];
    if (info->bits == 32)
        bits = info->is_signed && !info->is_zigzag ? (uint64_t)(int32_t)bits : (uint32_t)bits;
    if (info->is_zigzag)
        bits = (bits >> 1) ^ (0 - (bits & 1));
    bool is_negative = info->is_signed && (int64_t)bits < 0;
    if (is_negative)
        buffer_append_byte(out, '-');
    buffer_append_unsigned(out, is_negative ? 0 - bits : bits);
}

static void write_enum(Buffer *out, const ProtoType *type, uint64_t bits) {
    if (type->form == FORM_NULL) {
        buffer_append_text(out, "null");
        return;
    }
    for (size_t i = 0; i < type->constant_count; i++) {
        if (type->constants[i].number == (int32_t)bits) {
            json_write_string(out, type->constants[i].name);
            return;
        }
    }
    write_integer(out, PROTO_ENUM, bits);
}

static bool write_value(Decoder *decoder, const ProtoField *field, WireField wire) {
    Buffer *out = decoder->out;
    const union {
        uint64_t bits;
        double number;
    } wide = {wire.bits};
    const union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)wire.bits};
    switch (field->kind) {
    case PROTO_MESSAGE:
    case PROTO_GROUP:
        return write_message(decoder, field->type, wire.bytes);
    case PROTO_STRING:
        json_write_string(out, wire.bytes);
        return text_is_utf8(wire.bytes) || fail(decoder, field->name, "is a string, but not UTF-8");
    case PROTO_BYTES:
        json_write(out, value_of_text(VALUE_BYTES, wire.bytes));
        break;
    case PROTO_BOOL:
        buffer_append_text(out, wire.bits ? "true" : "false");
        break;
    case PROTO_DOUBLE:
        write_real(out, wide.number, false);
        break;
    case PROTO_FLOAT:
        write_real(out, (double)narrow.number, true);
        break;
    case PROTO_ENUM:
        write_enum(out, field->type, wire.bits);
        break;
    default:
        write_integer(out, field->kind, wire.bits);
    }
    return true;
}

// Before an item or a member, unless it is the first.
static void write_comma(Buffer *out) {
    if (!ascii_is_one_of(slice_at(buffer_slice(out), out->len - 1), "[{"))
        buffer_append_byte(out, ',');
}

static bool write_list(Decoder *decoder, const ProtoField *field, Occurrences list) {
    const WireType type = proto_kinds[field->kind].wire;
    buffer_append_byte(decoder->out, '[');
    for (const Occurrence *it = list.first; it; it = it->next) {
        WireField item = it->wire;
        if (item.type == type) {
            write_comma(decoder->out);
            if (!write_value(decoder, field, item))
                return false;
            continue;
        }
        while (wire_read_number(&item.bytes, type, &item.bits)) {
            write_comma(decoder->out);
            write_value(decoder, field, item);
        }
        if (item.bytes.len)
            return fail(decoder, field->name, "is a malformed list");
    }
    buffer_append_byte(decoder->out, ']');
    return true;
}

typedef struct {
    Slice key;
    WireField value;
} MapEntry;

static bool read_entry(Decoder *decoder, const ProtoType *type, Slice message, MapEntry *entry) {
    const Occurrences *parts = gather(decoder, type, message);
    if (!parts)
        return false;
    *entry = (MapEntry){last_of(parts[0]).bytes, merge(decoder, &type->fields[1], parts[1])};
    if (type->fields[0].kind == PROTO_STRING)
        return text_is_utf8(entry->key) || fail(decoder, type->name, "has a key that is not UTF-8");
    Buffer key = {0};
    write_value(&(Decoder){.out = &key}, &type->fields[0], last_of(parts[0]));
    entry->key = buffer_finish(&key, &decoder->scratch);
    return true;
}

static int compare_entries(const void *left, const void *right) {
    const MapEntry *a = *(const MapEntry *const *)left, *b = *(const MapEntry *const *)right;
    int by_key = slice_compare(a->key, b->key);
    return by_key ? by_key : (a > b) - (a < b);
}

// Sorted, since servers send entries in any order. Of two with one key, the later counts.
static bool write_map(Decoder *decoder, const ProtoType *type, Occurrences list) {
    size_t count = 0;
    for (const Occurrence *it = list.first; it; it = it->next)
        count++;
    MapEntry *entries = ARENA_ARRAY(&decoder->scratch, MapEntry, count);
    const MapEntry **sorted = ARENA_ARRAY(&decoder->scratch, const MapEntry *, count);
    count = 0;
    for (const Occurrence *it = list.first; it; it = it->next, count++) {
        sorted[count] = &entries[count];
        if (!read_entry(decoder, type, it->wire.bytes, &entries[count]))
            return false;
    }
    qsort(sorted, count, sizeof *sorted, compare_entries);
    buffer_append_byte(decoder->out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && slice_equal(sorted[i]->key, sorted[i + 1]->key))
            continue;
        write_comma(decoder->out);
        json_write_string(decoder->out, sorted[i]->key);
        buffer_append_byte(decoder->out, ':');
        if (!write_value(decoder, &type->fields[1], sorted[i]->value))
            return false;
    }
    buffer_append_byte(decoder->out, '}');
    return true;
}

static bool write_field(Decoder *decoder, const ProtoField *field, Occurrences list) {
    if (proto_field_is_map(field))
        return write_map(decoder, field->type, list);
    return field->is_repeated ? write_list(decoder, field, list)
                              : write_value(decoder, field, merge(decoder, field, list));
}

// Ends an object that has been begun.
static bool write_members(Decoder *decoder, const ProtoType *type, const Occurrences *all) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (!all[i].first && type->fields[i].has_presence)
            continue;
        write_comma(decoder->out);
        json_write_string(decoder->out, type->fields[i].json_name);
        buffer_append_byte(decoder->out, ':');
        if (!write_field(decoder, &type->fields[i], all[i]))
            return false;
    }
    buffer_append_byte(decoder->out, '}');
    return true;
}

static bool write_any(Decoder *decoder, Slice url, Slice message) {
    Buffer *out = decoder->out;
    if (!url.len && !message.len) {
        buffer_append_text(out, "{}");
        return true;
    }
    buffer_append_text(out, "{\"@type\":");
    json_write_string(out, url);
    const ProtoType *type = proto_set_find_url(decoder->set, url);
    if (type && proto_type_is_plain(type)) {
        const Occurrences *all = gather(decoder, type, message);
        return all && write_members(decoder, type, all);
    }
    buffer_append_text(out, type ? ",\"value\":" : ",\"@bytes\":");
    if (!type)
        json_write(out, value_of_text(VALUE_BYTES, message));
    else if (!write_message(decoder, type, message))
        return false;
    buffer_append_byte(out, '}');
    return true;
}

static bool write_timestamp(Buffer *out, int64_t seconds, int32_t nanos) {
    if (seconds < PROTO_FIRST_SECOND || seconds > PROTO_LAST_SECOND || nanos < 0 || nanos >= SECOND)
        return false;
    json_write(out, value_time((Instant){seconds, (uint32_t)nanos}));
    return true;
}

static bool write_duration(Buffer *out, int64_t seconds, int32_t nanos) {
    if (seconds < -PROTO_LONGEST_DURATION || seconds > PROTO_LONGEST_DURATION || nanos <= -SECOND ||
        nanos >= SECOND || (seconds < 0 && nanos > 0) || (seconds > 0 && nanos < 0))
        return false;
    buffer_format(out, "\"%s%jd", seconds < 0 || nanos < 0 ? "-" : "", imaxabs(seconds));
    int digits = 9, fraction = abs(nanos);
    for (; digits && fraction % 1000 == 0; digits -= 3)
        fraction /= 1000;
    if (digits)
        buffer_format(out, ".%0*d", digits, fraction);
    buffer_append_text(out, "s\"");
    return true;
}

static void write_field_mask(Buffer *out, Occurrences paths) {
    Buffer text = {0};
    for (const Occurrence *it = paths.first; it; it = it->next) {
        proto_write_camel_case(&text, it->wire.bytes);
        buffer_append_text(&text, it->next ? "," : "");
    }
    json_write_string(out, buffer_slice(&text));
    buffer_free(&text);
}

static bool write_form(Decoder *decoder, const ProtoType *type, const Occurrences *all) {
    switch (type->form) {
    case FORM_ANY:
        return write_any(decoder, last_of(all[0]).bytes, last_of(all[1]).bytes);
    case FORM_TIMESTAMP:
    case FORM_DURATION:
        return (type->form == FORM_DURATION ? write_duration : write_timestamp)(
                   decoder->out, (int64_t)last_of(all[0]).bits, (int32_t)last_of(all[1]).bits) ||
               fail(decoder, type->name, "is out of range");
    case FORM_FIELD_MASK:
        write_field_mask(decoder->out, all[0]);
        return true;
    case FORM_WRAPPER:
        return write_field(decoder, type->fields, all[0]);
    case FORM_VALUE:
        for (size_t i = 0; i < type->field_count; i++)
            if (all[i].first)
                return write_field(decoder, &type->fields[i], all[i]);
        buffer_append_text(decoder->out, "null");
        return true;
    default:
        buffer_append_byte(decoder->out, '{');
        return write_members(decoder, type, all);
    }
}

static bool write_message(Decoder *decoder, const ProtoType *type, Slice message) {
    if (decoder->depth == WIRE_MAX_DEPTH)
        return fail(decoder, type->name, "is nested more than 100 deep");
    const Arena mark = decoder->scratch;
    decoder->depth++;
    const Occurrences *all = gather(decoder, type, message);
    bool is_written = all && write_form(decoder, type, all);
    decoder->depth--;
    arena_rewind(&decoder->scratch, mark);
    if (is_written && decoder->out->overflowed)
        return error_set(decoder->error, decoder->arena,
                         "as JSON it is over %zu MiB; raise the step's maxBody",
                         decoder->out->len >> 20);
    return is_written;
}

bool proto_decode(const ProtoSet *set, const ProtoType *type, Slice message, Buffer *out,
                  Arena *arena, Error *error) {
    uint64_t storage[SCRATCH_WORDS];
    Decoder decoder = {set, out, arena_over(storage, sizeof storage), 0, arena, error};
    bool is_decoded = write_message(&decoder, type, message);
    arena_free(&decoder.scratch);
    return is_decoded;
}
