// The types and services of .proto files, read from their descriptors. Once they are linked they
// are immutable, and any thread may read them.
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "base/vector.h"
#include "kinds/grpc/wire.h"

// Numbered as in descriptor.proto.
typedef enum {
    PROTO_DOUBLE = 1,
    PROTO_FLOAT,
    PROTO_INT64,
    PROTO_UINT64,
    PROTO_INT32,
    PROTO_FIXED64,
    PROTO_FIXED32,
    PROTO_BOOL,
    PROTO_STRING,
    PROTO_GROUP,
    PROTO_MESSAGE,
    PROTO_BYTES,
    PROTO_UINT32,
    PROTO_ENUM,
    PROTO_SFIXED32,
    PROTO_SFIXED64,
    PROTO_SINT32,
    PROTO_SINT64,
    PROTO_KIND_END,
} ProtoKind;

typedef struct {
    const char *name;
    WireType wire;
    uint8_t bits; // of an integer or an enum; else 0
    bool is_signed, is_zigzag;
} ProtoKindInfo;

extern const ProtoKindInfo proto_kinds[PROTO_KIND_END];

// How a type is written in JSON. Most well-known types have a form of their own.
typedef enum {
    FORM_OBJECT,
    FORM_ENUM,
    FORM_NULL,      // the enum NullValue
    FORM_MAP_ENTRY, // its fields are a key and a value
    FORM_ANY,
    FORM_TIMESTAMP,
    FORM_DURATION,
    FORM_FIELD_MASK,
    FORM_VALUE,
    FORM_WRAPPER, // that of its one field: Int32Value and the like, Struct and ListValue
} ProtoForm;

// The fields of google.protobuf.Value, in order.
enum { JSON_NULL, JSON_NUMBER, JSON_STRING, JSON_BOOL, JSON_STRUCT, JSON_LIST };

// The range of a Timestamp, and of a Duration on either side of zero, in seconds.
#define PROTO_FIRST_SECOND INT64_C(-62135596800)
#define PROTO_LAST_SECOND INT64_C(253402300799)
#define PROTO_LONGEST_DURATION INT64_C(315576000000)

typedef struct ProtoType ProtoType;

typedef struct {
    Slice name, json_name, type_name;
    const ProtoType *type; // of a message, a group or an enum
    uint32_t number;
    uint32_t oneof; // from 1; 0 outside any
    ProtoKind kind;
    bool is_repeated, is_packed;
    bool has_presence; // so it has no value where it is not set
} ProtoField;

typedef struct {
    Slice name;
    int32_t number;
} ProtoConstant;

// A message or an enum.
struct ProtoType {
    Slice name; // with its package
    ProtoForm form;
    ProtoField *fields; // by number
    ProtoConstant *constants;
    size_t field_count, constant_count, oneof_count;
};

typedef struct ProtoSet ProtoSet;

typedef struct {
    Slice name; // "package.Service/Method"
    Slice input_name, output_name;
    const ProtoType *input, *output;
    const ProtoSet *set;
    bool client_streams, server_streams;
} ProtoMethod;

// A zeroed one is empty.
struct ProtoSet {
    Table files, types_by_name;
    VECTOR(ProtoType *) types;
    VECTOR(ProtoMethod) methods;
    VECTOR(Slice) imports; // the files that those so far depend on
    Arena arena;
};

// Copies each file of a FileDescriptorSet whose name it lacks. False if one is malformed.
bool proto_set_add_files(ProtoSet *set, Slice descriptor_set);
// Once all files are there: finds the types that fields and methods name.
bool proto_set_link(ProtoSet *set, Arena *arena, Error *error);
void proto_set_free(ProtoSet *set);

// NULL, with an error that suggests another, if there is none.
const ProtoMethod *proto_set_find_method(const ProtoSet *set, Slice name, Arena *arena,
                                         Error *error);
// The message that an Any's URL names, or NULL.
const ProtoType *proto_set_find_url(const ProtoSet *set, Slice url);
// NULL if it has none of that number.
const ProtoField *proto_type_field(const ProtoType *type, uint32_t number);

static inline bool proto_field_is_map(const ProtoField *field) {
    return field->is_repeated && field->type && field->type->form == FORM_MAP_ENTRY;
}

static inline bool proto_kind_is_number(ProtoKind kind) {
    return proto_kinds[kind].wire != WIRE_BYTES && proto_kinds[kind].wire != WIRE_GROUP;
}

// Whether an Any holds it as its own members, and not under "value".
static inline bool proto_type_is_plain(const ProtoType *type) {
    return type->form <= FORM_MAP_ENTRY;
}

// `snake_case` as `snakeCase`.
void proto_write_camel_case(Buffer *out, Slice name);
