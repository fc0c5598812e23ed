#include "plan/format_schema.h"

#include "plan/format.h"
#include "plan/plan.h"
#include "value/json.h"

#define DEFINED(name) "{\"$ref\": \"#/definitions/" name "\"}"
// Draft-07 ignores what stands beside a $ref, such as a description.
#define IS(name) "\"allOf\": [" DEFINED(name) "]"
#define LIST_OR_ONE(item, one)                                                                     \
    "\"if\": {\"type\": \"array\"}, \"then\": {\"items\": " item "}, \"else\": " one

// The loader reads any scalar as the text that was typed, so a number is text too.
static const char *const definitions[][2] = {
    {"text", "\"type\": [\"string\", \"number\", \"boolean\"]"},
    {"literal", IS("text") ", \"pattern\": \"^(?![\\\\s\\\\S]*\\\\{\\\\{)\", "
                           "\"patternErrorMessage\": \"This cannot be a template.\""},
    {"duration",
     "\"type\": \"string\", \"pattern\": \"^([0-9]+(\\\\.[0-9]+)?(d|h|m|s|ms|us|ns))+$\", "
     "\"patternErrorMessage\": \"Write a duration such as 250ms, 1.5s or 2m.\""},
    {"names", LIST_OR_ONE(DEFINED("literal"), DEFINED("literal"))},
    {"notes", LIST_OR_ONE(DEFINED("text"), DEFINED("text"))},
    {"assertions", LIST_OR_ONE(DEFINED("assertions"), DEFINED("text"))},
    {"field", "\"type\": [\"string\", \"number\", \"boolean\", \"null\", \"array\"], "
              "\"items\": " DEFINED("text")},
};

typedef struct {
    Buffer *out;
    size_t depth; // of sections
} Writer;

static void put(const Writer *writer, const char *text) {
    buffer_append_text(writer->out, text);
}

static void put_string(const Writer *writer, const char *text) {
    json_write_string(writer->out, slice_of(text));
}

static void start_member(const Writer *writer, size_t index, const char *name) {
    put(writer, index ? ",\n" : "\n");
    buffer_append_repeated(writer->out, ' ', 2 * (writer->depth + 1));
    put_string(writer, name);
    put(writer, ": {");
}

// Each write_… gives keywords of a schema, without the braces around them.
static void write_shape(const Writer *writer, const Key *key, Shape shape);

static void write_required(const Writer *writer, const Section *section) {
    put(writer, "\"required\": [");
    size_t count = 0;
    for (const Key *key = section->keys; key < section->keys + section->key_count; key++) {
        if (key->required) {
            put(writer, count++ ? ", " : "");
            put_string(writer, key->name);
        }
    }
    put(writer, "]");
}

// These keywords say nothing of a value that is no map.
static void write_keys(const Writer *writer, const Section *section) {
    write_required(writer, section);
    if (section->ignored_prefix)
        buffer_format(writer->out, ", \"patternProperties\": {\"^%s\": {}}",
                      section->ignored_prefix);
    put(writer, ", \"additionalProperties\": false, \"properties\": {");
    const Writer inner = {writer->out, writer->depth + 1};
    for (size_t i = 0; i < section->key_count; i++) {
        const Key *key = &section->keys[i];
        start_member(writer, i, key->name);
        put(writer, "\"description\": ");
        put_string(writer, key->description);
        put(writer, key->shape == SHAPE_ANY ? "" : ", ");
        write_shape(&inner, key, key->shape);
        put(writer, "}");
    }
    put(writer, "}");
}

static void write_section(const Writer *writer, const Section *section, const char *types) {
    buffer_format(writer->out, "\"type\": %s, ", types);
    write_keys(writer, section);
}

static void write_section_or(const Writer *writer, const Key *key, Shape other) {
    // Where any map may stand, its required keys are what makes one a section.
    put(writer, "\"if\": {\"type\": \"object\"");
    if (other == SHAPE_ANY) {
        put(writer, ", ");
        write_required(writer, key->section);
    }
    put(writer, "}, \"then\": {");
    write_keys(writer, key->section);
    put(writer, "}, \"else\": {");
    write_shape(writer, key, other);
    put(writer, "}");
}

static void write_map_value(const Writer *writer, const Key *key) {
    if (key->in_place != SHAPE_NAMES) {
        write_section_or(writer, key, key->in_place);
        return;
    }
    put(writer, "\"if\": {\"type\": \"array\"}, \"then\": {\"items\": {");
    write_section_or(writer, key, SHAPE_TEXT);
    put(writer, "}}, \"else\": {");
    write_section_or(writer, key, SHAPE_TEXT);
    put(writer, "}");
}

static void write_choice(const Writer *writer, const Key *key) {
    put(writer, "\"enum\": [");
    for (const char *const *choice = key->choices; *choice; choice++) {
        put(writer, choice == key->choices ? "" : ", ");
        put_string(writer, *choice);
    }
    put(writer, "]");
}

static void write_choices(const Writer *writer, const Key *key) {
    put(writer, "\"anyOf\": [{");
    write_choice(writer, key);
    put(writer, "}, {\"type\": \"array\", \"minItems\": 1, \"items\": {");
    write_choice(writer, key);
    put(writer, "}}]");
}

static void write_shape(const Writer *writer, const Key *key, Shape shape) {
    switch (shape) {
    case SHAPE_ANY:
        break;
    case SHAPE_TEXT:
        put(writer, IS("literal"));
        break;
    case SHAPE_TEMPLATE:
    case SHAPE_EXPRESSION:
        put(writer, IS("text"));
        break;
    case SHAPE_BOOLEAN:
        put(writer, "\"type\": \"boolean\"");
        break;
    case SHAPE_COUNT:
        buffer_format(writer->out,
                      "\"type\": [\"integer\", \"string\"], \"minimum\": 1, \"maximum\": %d, "
                      "\"pattern\": \"^0*[1-9][0-9]*$\"",
                      PLAN_MAX_REPEAT);
        break;
    case SHAPE_DURATION:
        put(writer, IS("duration"));
        if (!key->may_be_zero)
            put(writer, ", \"pattern\": \"[1-9]\", "
                        "\"patternErrorMessage\": \"This must be a duration above zero.\"");
        break;
    case SHAPE_CHOICE:
        write_choice(writer, key);
        break;
    case SHAPE_BOOLEAN_OR_CHOICE:
        put(writer, "\"anyOf\": [{\"type\": \"boolean\"}, {");
        write_choice(writer, key);
        put(writer, "}]");
        break;
    case SHAPE_NOTES:
        put(writer, IS("notes"));
        break;
    case SHAPE_CHOICES:
        write_choices(writer, key);
        break;
    case SHAPE_NAMES:
        put(writer, IS("names"));
        break;
    case SHAPE_TEMPLATES:
        put(writer, LIST_OR_ONE(DEFINED("text"), DEFINED("text")));
        break;
    case SHAPE_ASSERTIONS:
        put(writer, IS("assertions"));
        break;
    case SHAPE_FIELDS:
        put(writer, "\"type\": \"object\", \"additionalProperties\": " DEFINED("field"));
        break;
    case SHAPE_SECTION:
        write_section(writer, key->section, "\"object\"");
        break;
    case SHAPE_SECTION_OR_NULL:
        write_section(writer, key->section, "[\"object\", \"null\"]");
        break;
    case SHAPE_TEXT_OR_SECTION:
        write_section_or(writer, key, SHAPE_TEXT);
        break;
    case SHAPE_BOOLEAN_OR_SECTION:
        write_section_or(writer, key, SHAPE_BOOLEAN);
        break;
    case SHAPE_LIST_OR_SECTION:
        put(writer, "\"minItems\": 1, ");
        write_section(writer, key->section, "[\"array\", \"object\"]");
        break;
    case SHAPE_SECTION_LIST:
        put(writer, "\"type\": \"array\", \"minItems\": 1, \"items\": {");
        write_section(writer, key->section, "\"object\"");
        put(writer, "}");
        break;
    case SHAPE_SECTION_MAP:
        put(writer, "\"type\": \"object\", \"additionalProperties\": {");
        write_map_value(writer, key);
        put(writer, "}");
        break;
    }
}

void format_schema_write(Buffer *out) {
    const Writer writer = {out, 0};
    put(&writer, "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", "
                 "\"$comment\": \"A plan for vero " VERO_VERSION "\",\n\"definitions\": {");
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        start_member(&writer, i, definitions[i][0]);
        buffer_format(out, "%s}", definitions[i][1]);
    }
    put(&writer, "},\n");
    write_section(&writer, &format_plan, "\"object\"");
    put(&writer, "}\n");
}
