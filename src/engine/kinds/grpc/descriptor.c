#include "kinds/grpc/descriptor.h"

const ProtoKindInfo proto_kinds[PROTO_KIND_END] = {
    [PROTO_DOUBLE] = {"double", .wire = WIRE_FIXED64},
    [PROTO_FLOAT] = {"float", .wire = WIRE_FIXED32},
    [PROTO_INT64] = {"int64", .wire = WIRE_VARINT, 64, true},
    [PROTO_UINT64] = {"uint64", .wire = WIRE_VARINT, 64},
    [PROTO_INT32] = {"int32", .wire = WIRE_VARINT, 32, true},
    [PROTO_FIXED64] = {"fixed64", .wire = WIRE_FIXED64, 64},
    [PROTO_FIXED32] = {"fixed32", .wire = WIRE_FIXED32, 32},
    [PROTO_BOOL] = {"bool", .wire = WIRE_VARINT},
    [PROTO_STRING] = {"string", .wire = WIRE_BYTES},
    [PROTO_GROUP] = {"group", .wire = WIRE_GROUP},
    [PROTO_MESSAGE] = {"message", .wire = WIRE_BYTES},
    [PROTO_BYTES] = {"bytes", .wire = WIRE_BYTES},
    [PROTO_UINT32] = {"uint32", .wire = WIRE_VARINT, 32},
    [PROTO_ENUM] = {"enum", .wire = WIRE_VARINT, 32, true},
    [PROTO_SFIXED32] = {"sfixed32", .wire = WIRE_FIXED32, 32, true},
    [PROTO_SFIXED64] = {"sfixed64", .wire = WIRE_FIXED64, 64, true},
    [PROTO_SINT32] = {"sint32", .wire = WIRE_VARINT, 32, true, true},
    [PROTO_SINT64] = {"sint64", .wire = WIRE_VARINT, 64, true, true},
};

// The field numbers of descriptor.proto. Each descriptor has its name first.
enum { NAME = 1, SET_FILE = 1 };
enum { FILE_PACKAGE = 2, FILE_IMPORT, FILE_MESSAGE, FILE_ENUM, FILE_SERVICE };
enum { FILE_OPTIONS = 8, FILE_SYNTAX = 12, FILE_FEATURES = 50 };
enum { MESSAGE_FIELD = 2, MESSAGE_NESTED, MESSAGE_ENUM, MESSAGE_OPTIONS = 7, MESSAGE_ONEOF };
enum { FIELD_NUMBER = 3, FIELD_LABEL, FIELD_KIND, FIELD_TYPE_NAME };
enum { FIELD_OPTIONS = 8, FIELD_ONEOF, FIELD_JSON_NAME, FIELD_FEATURES = 21 };
enum { OPTION_PACKED = 2, OPTION_MAP_ENTRY = 7, LABEL_REPEATED = 3 };
enum { FEATURE_PRESENCE = 1, FEATURE_REPEATED = 3, FEATURE_MESSAGE = 5 };
enum { PRESENCE_IMPLICIT = 2, REPEATED_PACKED = 1, MESSAGE_DELIMITED = 2 };
enum { ENUM_CONSTANT = 2, CONSTANT_NUMBER = 2, SERVICE_METHOD = 2 };
enum { METHOD_INPUT = 2, METHOD_OUTPUT, METHOD_CLIENT_STREAMS = 5, METHOD_SERVER_STREAMS };

// Longer names would cost their length again for each type inside them.
enum { MAX_NAME = 1024 };

// What a file's syntax or edition says of its fields.
typedef struct {
    bool has_presence, is_packed, is_delimited;
} Features;

static Slice bytes_at(Slice message, uint32_t number) {
    return wire_find(message, number, WIRE_BYTES).bytes;
}

static uint64_t number_at(Slice message, uint32_t number) {
    return wire_find(message, number, WIRE_VARINT).bits;
}

static bool next_at(Slice *rest, uint32_t number, Slice *bytes) {
    for (WireField field; wire_read(rest, &field);) {
        *bytes = field.bytes;
        if (field.number == number && field.type == WIRE_BYTES)
            return true;
    }
    return false;
}

static size_t count_at(Slice message, uint32_t number) {
    size_t count = 0;
    for (Slice item; next_at(&message, number, &item);)
        count++;
    return count;
}

static Features override_features(Features features, Slice set) {
    if (number_at(set, FEATURE_PRESENCE))
        features.has_presence = number_at(set, FEATURE_PRESENCE) != PRESENCE_IMPLICIT;
    if (number_at(set, FEATURE_REPEATED))
        features.is_packed = number_at(set, FEATURE_REPEATED) == REPEATED_PACKED;
    if (number_at(set, FEATURE_MESSAGE))
        features.is_delimited = number_at(set, FEATURE_MESSAGE) == MESSAGE_DELIMITED;
    return features;
}

void proto_write_camel_case(Buffer *out, Slice name) {
    for (size_t i = 0; i < name.len; i++) {
        char c = name.data[i];
        if (i > 0 && name.data[i - 1] == '_' && c >= 'a' && c <= 'z')
            buffer_append_byte(out, (char)(c - ('a' - 'A')));
        else if (c != '_')
            buffer_append_byte(out, c);
    }
}

static Slice qualify(Slice scope, Slice name, Arena *arena) {
    return arena_format(arena, "%.*s%s%.*s", SLICE_ARG(scope), scope.len ? "." : "",
                        SLICE_ARG(name));
}

static ProtoType *add_type(ProtoSet *set, Slice scope, Slice descriptor) {
    ProtoType *type = ARENA_NEW(&set->arena, ProtoType);
    type->name = qualify(scope, bytes_at(descriptor, NAME), &set->arena);
    table_find_or_add(&set->types_by_name, type->name)->pointer = type;
    VECTOR_PUSH(&set->types, type);
    return type;
}

static void add_enum(ProtoSet *set, Slice scope, Slice descriptor) {
    ProtoType *type = add_type(set, scope, descriptor);
    type->form = slice_is(type->name, "google.protobuf.NullValue") ? FORM_NULL : FORM_ENUM;
    type->constants = ARENA_ARRAY(&set->arena, ProtoConstant, count_at(descriptor, ENUM_CONSTANT));
    for (Slice item; next_at(&descriptor, ENUM_CONSTANT, &item);)
        type->constants[type->constant_count++] =
            (ProtoConstant){bytes_at(item, NAME), (int32_t)number_at(item, CONSTANT_NUMBER)};
}

static bool add_field(ProtoSet *set, ProtoType *type, Slice descriptor, Features features) {
    const Slice options = bytes_at(descriptor, FIELD_OPTIONS);
    const WireField packed = wire_find(options, OPTION_PACKED, WIRE_VARINT);
    const WireField oneof = wire_find(descriptor, FIELD_ONEOF, WIRE_VARINT);
    const uint64_t kind = number_at(descriptor, FIELD_KIND);
    features = override_features(features, bytes_at(options, FIELD_FEATURES));
    if (kind >= PROTO_KIND_END)
        return false;
    ProtoField *field = &type->fields[type->field_count++];
    *field = (ProtoField){
        .name = bytes_at(descriptor, NAME),
        .json_name = bytes_at(descriptor, FIELD_JSON_NAME),
        .type_name = bytes_at(descriptor, FIELD_TYPE_NAME),
        .number = (uint32_t)number_at(descriptor, FIELD_NUMBER),
        // Node's servers give every field an index, also in a message that has no oneof.
        .oneof = oneof.number && oneof.bits < type->oneof_count ? (uint32_t)oneof.bits + 1 : 0,
        .kind = kind ? (ProtoKind)kind : PROTO_MESSAGE,
        .is_repeated = number_at(descriptor, FIELD_LABEL) == LABEL_REPEATED,
        .is_packed = packed.number ? packed.bits != 0 : features.is_packed,
        .has_presence = features.has_presence,
    };
    if (field->kind == PROTO_MESSAGE && features.is_delimited && type->form != FORM_MAP_ENTRY)
        field->kind = PROTO_GROUP;
    if (!field->json_name.len) {
        Buffer name = {0};
        proto_write_camel_case(&name, field->name);
        field->json_name = buffer_finish(&name, &set->arena);
    }
    return true;
}

static int compare_fields(const void *left, const void *right) {
    const ProtoField *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static bool add_message(ProtoSet *set, Slice scope, Slice descriptor, Features features,
                        unsigned depth) {
    ProtoType *type = add_type(set, scope, descriptor);
    if (number_at(bytes_at(descriptor, MESSAGE_OPTIONS), OPTION_MAP_ENTRY))
        type->form = FORM_MAP_ENTRY;
    type->oneof_count = count_at(descriptor, MESSAGE_ONEOF);
    type->fields = ARENA_ARRAY(&set->arena, ProtoField, count_at(descriptor, MESSAGE_FIELD));
    bool is_sound = depth < WIRE_MAX_DEPTH && type->name.len <= MAX_NAME;
    for (WireField part; is_sound && wire_read(&descriptor, &part);) {
        if (part.type != WIRE_BYTES)
            continue;
        if (part.number == MESSAGE_FIELD)
            is_sound = add_field(set, type, part.bytes, features);
        else if (part.number == MESSAGE_NESTED)
            is_sound = add_message(set, type->name, part.bytes, features, depth + 1);
        else if (part.number == MESSAGE_ENUM)
            add_enum(set, type->name, part.bytes);
    }
    qsort(type->fields, type->field_count, sizeof *type->fields, compare_fields);
    return is_sound && !descriptor.len;
}

static bool add_service(ProtoSet *set, Slice package, Slice descriptor) {
    const Slice service = qualify(package, bytes_at(descriptor, NAME), &set->arena);
    for (Slice item; service.len <= MAX_NAME && next_at(&descriptor, SERVICE_METHOD, &item);) {
        const Slice name = bytes_at(item, NAME);
        VECTOR_PUSH(&set->methods,
                    (ProtoMethod){
                        .name = arena_format(&set->arena, "%s/%.*s", service.data, SLICE_ARG(name)),
                        .input_name = bytes_at(item, METHOD_INPUT),
                        .output_name = bytes_at(item, METHOD_OUTPUT),
                        .set = set,
                        .client_streams = number_at(item, METHOD_CLIENT_STREAMS) != 0,
                        .server_streams = number_at(item, METHOD_SERVER_STREAMS) != 0,
                    });
    }
    return !descriptor.len;
}

static bool add_file(ProtoSet *set, Slice descriptor) {
    if (table_find(&set->files, bytes_at(descriptor, NAME)))
        return true;
    descriptor = arena_copy(&set->arena, descriptor);
    const Slice name = bytes_at(descriptor, NAME), package = bytes_at(descriptor, FILE_PACKAGE),
                syntax = bytes_at(descriptor, FILE_SYNTAX);
    if (!name.len || package.len > MAX_NAME)
        return false;
    table_add(&set->files, name);
    const Features features =
        override_features((Features){.has_presence = !slice_is(syntax, "proto3"),
                                     .is_packed = syntax.len && !slice_is(syntax, "proto2")},
                          bytes_at(bytes_at(descriptor, FILE_OPTIONS), FILE_FEATURES));
    bool is_sound = true;
    for (WireField part; is_sound && wire_read(&descriptor, &part);) {
        if (part.type != WIRE_BYTES)
            continue;
        if (part.number == FILE_IMPORT)
            VECTOR_PUSH(&set->imports, part.bytes);
        else if (part.number == FILE_MESSAGE)
            is_sound = add_message(set, package, part.bytes, features, 0);
        else if (part.number == FILE_ENUM)
            add_enum(set, package, part.bytes);
        else if (part.number == FILE_SERVICE)
            is_sound = add_service(set, package, part.bytes);
    }
    return is_sound && !descriptor.len;
}

bool proto_set_add_files(ProtoSet *set, Slice descriptor_set) {
    for (Slice file; next_at(&descriptor_set, SET_FILE, &file);)
        if (!add_file(set, file))
            return false;
    return !descriptor_set.len && set->files.count;
}

static const ProtoType *find_type(const ProtoSet *set, Slice name) {
    const TableSlot *slot = table_find(&set->types_by_name, name);
    return slot ? slot->constant : NULL;
}

// A name with no dot in front is sought from the innermost scope outwards.
static const ProtoType *resolve(const ProtoSet *set, Slice scope, Slice name) {
    if (slice_at(name, 0) == '.')
        return find_type(set, slice_skip(name, 1));
    Arena scratch = {0};
    const ProtoType *type = NULL;
    for (size_t len = scope.len + 1; !type && name.len <= MAX_NAME && len-- > 0;)
        if (len == 0 || len == scope.len || scope.data[len] == '.')
            type = find_type(set, qualify(slice_take(scope, len), name, &scratch));
    arena_free(&scratch);
    return type;
}

static bool is_enum(const ProtoType *type) {
    return type->form == FORM_ENUM || type->form == FORM_NULL;
}

static bool link_field(const ProtoSet *set, const ProtoType *owner, ProtoField *field) {
    field->has_presence |= field->oneof != 0;
    if (field->kind == PROTO_MESSAGE || field->kind == PROTO_GROUP || field->kind == PROTO_ENUM) {
        field->type = resolve(set, owner->name, field->type_name);
        if (!field->type)
            return false;
        if (is_enum(field->type))
            field->kind = PROTO_ENUM;
        else if (field->kind == PROTO_ENUM || field->type->form == FORM_MAP_ENTRY)
            field->kind = PROTO_MESSAGE;
        field->has_presence |= field->kind != PROTO_ENUM;
    }
    field->has_presence &= !field->is_repeated;
    field->is_packed &= field->is_repeated && proto_kind_is_number(field->kind);
    return true;
}

// A type has a form of its own only with the fields that the form is made of, whatever its name.
static ProtoForm form_of(const ProtoType *type) {
    static const struct {
        const char *names;
        ProtoForm form;
        ProtoKind kinds[JSON_LIST + 2];
    } known[] = {
        {"Any", FORM_ANY, {PROTO_STRING, PROTO_BYTES}},
        {"Timestamp", FORM_TIMESTAMP, {PROTO_INT64, PROTO_INT32}},
        {"Duration", FORM_DURATION, {PROTO_INT64, PROTO_INT32}},
        {"FieldMask", FORM_FIELD_MASK, {PROTO_STRING}},
        {"Value",
         FORM_VALUE,
         {PROTO_ENUM, PROTO_DOUBLE, PROTO_STRING, PROTO_BOOL, PROTO_MESSAGE, PROTO_MESSAGE}},
    };
    const Slice package = SLICE("google.protobuf."), name = slice_skip(type->name, package.len);
    if (type->form != FORM_OBJECT || !slice_starts_with(type->name, package))
        return type->form;
    if (type->field_count == 1 &&
        slice_is_among(name, "DoubleValue FloatValue Int64Value UInt64Value Int32Value UInt32Value "
                             "BoolValue StringValue BytesValue Struct ListValue"))
        return FORM_WRAPPER;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t same = 0;
        while (same < type->field_count && type->fields[same].kind == known[i].kinds[same] &&
               type->fields[same].number == same + 1)
            same++;
        if (slice_is(name, known[i].names) && same == type->field_count && !known[i].kinds[same])
            return known[i].form;
    }
    return FORM_OBJECT;
}

static bool is_sound_entry(const ProtoType *type) {
    if (type->field_count != 2 || type->fields[0].is_repeated || type->fields[1].is_repeated)
        return false;
    const ProtoKind key = type->fields[0].kind;
    return key == PROTO_STRING || key == PROTO_BOOL || (proto_kinds[key].bits && key != PROTO_ENUM);
}

static bool fail_undefined(Slice user, Slice name, Arena *arena, Error *error) {
    return error_set(error, arena, "%.*s uses the type %.*s, which is not among them",
                     SLICE_ARG(user), SLICE_ARG(slice_skip(name, slice_at(name, 0) == '.')));
}

bool proto_set_link(ProtoSet *set, Arena *arena, Error *error) {
    for (size_t i = 0; i < set->types.count; i++) {
        ProtoType *type = set->types.items[i];
        for (size_t k = 0; k < type->field_count; k++)
            if (!link_field(set, type, &type->fields[k]))
                return fail_undefined(type->name, type->fields[k].type_name, arena, error);
        if (type->form == FORM_MAP_ENTRY && !is_sound_entry(type))
            return error_set(error, arena, "%s is no sound entry of a map", type->name.data);
        type->form = form_of(type);
    }
    for (size_t i = 0; i < set->methods.count; i++) {
        ProtoMethod *method = &set->methods.items[i];
        Slice rest = method->name;
        const Slice service = slice_split(&rest, '/');
        method->input = resolve(set, service, method->input_name);
        method->output = resolve(set, service, method->output_name);
        if (!method->input || is_enum(method->input))
            return fail_undefined(method->name, method->input_name, arena, error);
        if (!method->output || is_enum(method->output))
            return fail_undefined(method->name, method->output_name, arena, error);
    }
    return true;
}

void proto_set_free(ProtoSet *set) {
    table_free(&set->files);
    table_free(&set->types_by_name);
    VECTOR_FREE(&set->types);
    VECTOR_FREE(&set->methods);
    VECTOR_FREE(&set->imports);
    arena_free(&set->arena);
    *set = (ProtoSet){0};
}

const ProtoMethod *proto_set_find_method(const ProtoSet *set, Slice name, Arena *arena,
                                         Error *error) {
    for (size_t i = 0; i < set->methods.count; i++)
        if (slice_equal(set->methods.items[i].name, name))
            return &set->methods.items[i];
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < set->methods.count; i++)
        suggestion_offer(&suggestion, set->methods.items[i].name);
    for (size_t i = 0; i < set->methods.count && !suggestion.best.len; i++)
        if (slice_ends_with(set->methods.items[i].name, name)) // its package was left out
            suggestion.best = set->methods.items[i].name;
    error_set(error, arena, "there is no method %.*s%s", SLICE_ARG(name),
              suggestion_words(&suggestion, arena));
    return NULL;
}

const ProtoType *proto_set_find_url(const ProtoSet *set, Slice url) {
    const ProtoType *type = find_type(set, slice_after_last(url, '/'));
    return type && !is_enum(type) ? type : NULL;
}

const ProtoField *proto_type_field(const ProtoType *type, uint32_t number) {
    if (number - 1 < type->field_count && type->fields[number - 1].number == number)
        return &type->fields[number - 1];
    return bsearch(&(ProtoField){.number = number}, type->fields, type->field_count,
                   sizeof *type->fields, compare_fields);
}
