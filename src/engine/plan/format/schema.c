#include "plan/format/schema.h"

#include "plan/format/format.h"
#include "plan/plan.h"

#include <cJSON.h>

#define DEFINED(name) "{\"$ref\": \"#/definitions/" name "\"}"
// Draft-07 ignores what stands beside a $ref, such as a description.
#define IS(name) "\"allOf\": [" DEFINED(name) "]"
#define LIST_OR_ONE(name)                                                                          \
    "{\"if\": {\"type\": \"array\"}, \"then\": {\"items\": " DEFINED(                              \
        name) "}, \"else\": " DEFINED(name) "}"

// The loader reads any scalar as the text that was typed, so a number is text too.
static const char *const definitions[][2] = {
    {"text", "{\"type\": [\"string\", \"number\", \"boolean\"]}"},
    {"literal", "{" IS("text") ", \"pattern\": \"^(?![\\\\s\\\\S]*\\\\{\\\\{)\", "
                               "\"patternErrorMessage\": \"This cannot be a template.\"}"},
    {"duration",
     "{\"type\": \"string\", \"pattern\": \"^([0-9]+(\\\\.[0-9]+)?(d|h|m|s|ms|us|ns))+$\", "
     "\"patternErrorMessage\": \"Write a duration such as 250ms, 1.5s or 2m.\"}"},
    {"names", LIST_OR_ONE("literal")},
    {"notes", LIST_OR_ONE("text")},
    {"assertions", "{\"if\": {\"type\": \"array\"}, \"then\": {\"items\": " DEFINED(
                       "assertions") "}, \"else\": " DEFINED("text") "}"},
    {"field", "{\"type\": [\"string\", \"number\", \"boolean\", \"null\", \"array\"], "
              "\"items\": " DEFINED("text") "}"},
};

static cJSON *with(cJSON *schema, const char *keyword, cJSON *value) {
    cJSON_AddItemToObject(schema, keyword, value);
    return schema;
}

static cJSON *either(cJSON *first, cJSON *second) {
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, first);
    cJSON_AddItemToArray(list, second);
    return with(cJSON_CreateObject(), "anyOf", list);
}

static cJSON *branch(cJSON *test, cJSON *then, cJSON *otherwise) {
    return with(with(with(cJSON_CreateObject(), "if", test), "then", then), "else", otherwise);
}

static cJSON *list_of(cJSON *item) {
    return with(cJSON_Parse("{\"type\": \"array\", \"minItems\": 1}"), "items", item);
}

static cJSON *object(void) {
    return cJSON_Parse("{\"type\": \"object\"}");
}

static cJSON *shape_of(const FormatKey *key, Shape shape);

static cJSON *with_required(cJSON *schema, const Section *section) {
    cJSON *required = cJSON_AddArrayToObject(schema, "required");
    for (const FormatKey *key = section->keys; key < section->keys + section->key_count; key++)
        if (key->required)
            cJSON_AddItemToArray(required, cJSON_CreateString(key->name));
    return schema;
}

// These keywords say nothing of a value that is no map.
static cJSON *with_keys(cJSON *schema, const Section *section) {
    with_required(schema, section);
    if (section->ignored_prefix) {
        Arena arena = {0};
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(schema, "patternProperties"),
                                arena_format(&arena, "^%s", section->ignored_prefix).data);
        arena_free(&arena);
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    for (const FormatKey *key = section->keys; key < section->keys + section->key_count; key++)
        with(properties, key->name,
             with(shape_of(key, key->shape), "description", cJSON_CreateString(key->description)));
    return schema;
}

static cJSON *section_or(const FormatKey *key, Shape other) {
    // Where any map may stand, its required keys are what makes one a section.
    return branch(other == SHAPE_ANY ? with_required(object(), key->section) : object(),
                  with_keys(cJSON_CreateObject(), key->section), shape_of(key, other));
}

static cJSON *map_value(const FormatKey *key) {
    if (!key->section)
        return cJSON_CreateObject();
    if (key->in_place == SHAPE_SECTION)
        return shape_of(key, SHAPE_SECTION);
    if (key->in_place != SHAPE_NAMES)
        return section_or(key, key->in_place);
    return branch(cJSON_Parse("{\"type\": \"array\"}"),
                  with(cJSON_CreateObject(), "items", section_or(key, SHAPE_TEXT)),
                  section_or(key, SHAPE_TEXT));
}

static cJSON *choice(const FormatKey *key) {
    int count = 0;
    while (key->choices[count])
        count++;
    return with(cJSON_CreateObject(), "enum", cJSON_CreateStringArray(key->choices, count));
}

static cJSON *choice_or_status(const FormatKey *key) {
    return either(
        choice(key),
        cJSON_Parse("{\"type\": [\"integer\", \"string\"], \"minimum\": 400, \"maximum\": 599, "
                    "\"pattern\": \"^[45][0-9][0-9]$\", \"not\": {\"enum\": [401, \"401\"]}}"));
}

static cJSON *shape_of(const FormatKey *key, Shape shape) {
    switch (shape) {
    case SHAPE_ANY:
        break;
    case SHAPE_TEXT:
        return cJSON_Parse("{" IS("literal") "}");
    case SHAPE_TEMPLATE:
    case SHAPE_EXPRESSION:
        return cJSON_Parse("{" IS("text") "}");
    case SHAPE_BOOLEAN:
        return cJSON_Parse("{\"type\": \"boolean\"}");
    case SHAPE_COUNT:
        return with(cJSON_Parse("{\"type\": [\"integer\", \"string\"], \"minimum\": 1, "
                                "\"pattern\": \"^0*[1-9][0-9]*$\"}"),
                    "maximum", cJSON_CreateNumber(PLAN_MAX_REPEAT));
    case SHAPE_DURATION:
        if (key->may_be_zero)
            return cJSON_Parse("{" IS("duration") "}");
        return cJSON_Parse(
            "{" IS("duration") ", \"pattern\": \"[1-9]\", "
                               "\"patternErrorMessage\": \"This must be a duration above zero.\"}");
    case SHAPE_CHOICE:
        return choice(key);
    case SHAPE_BOOLEAN_OR_CHOICE:
        return either(shape_of(key, SHAPE_BOOLEAN), choice(key));
    case SHAPE_NOTES:
        return cJSON_Parse("{" IS("notes") "}");
    case SHAPE_CHOICES:
        return either(choice_or_status(key), list_of(choice_or_status(key)));
    case SHAPE_RATE:
        return cJSON_Parse(
            "{\"type\": \"string\", \"pattern\": \"^([1-9][0-9]{0,5}|1000000)/[sm]$\", "
            "\"patternErrorMessage\": \"Write a rate such as 200/s or 30/m.\"}");
    case SHAPE_SIZE:
        return cJSON_Parse("{\"type\": \"string\", \"pattern\": "
                           "\"^([1-9][0-9]{0,2}MiB|10([01][0-9]|2[0-4])MiB|1GiB)$\", "
                           "\"patternErrorMessage\": \"Write a size from 1MiB to 1GiB.\"}");
    case SHAPE_NAMES:
        return cJSON_Parse("{" IS("names") "}");
    case SHAPE_TEMPLATES:
        return cJSON_Parse(LIST_OR_ONE("text"));
    case SHAPE_ASSERTIONS:
        return cJSON_Parse("{" IS("assertions") "}");
    case SHAPE_FIELDS:
        return with(object(), "additionalProperties", cJSON_Parse(DEFINED("field")));
    case SHAPE_SECTION:
        return with_keys(object(), key->section);
    case SHAPE_SECTION_OR_NULL:
        return with_keys(cJSON_Parse("{\"type\": [\"object\", \"null\"]}"), key->section);
    case SHAPE_TEXT_OR_SECTION:
        return section_or(key, SHAPE_TEXT);
    case SHAPE_BOOLEAN_OR_SECTION:
        return section_or(key, SHAPE_BOOLEAN);
    case SHAPE_LIST_OR_SECTION:
        return with_keys(cJSON_Parse("{\"type\": [\"array\", \"object\"], \"minItems\": 1}"),
                         key->section);
    case SHAPE_SECTION_LIST:
        // A step holds steps, under `undo`.
        return list_of(key->section == &format_step ? cJSON_Parse(DEFINED("step"))
                                                    : with_keys(object(), key->section));
    case SHAPE_SECTION_MAP:
        return with(object(), "additionalProperties", map_value(key));
    }
    return cJSON_CreateObject();
}

void format_schema_write(Buffer *out) {
    cJSON *schema =
        cJSON_Parse("{\"$schema\": \"http://json-schema.org/draft-07/schema#\", "
                    "\"$comment\": \"A plan for vero " VERO_VERSION "\", \"type\": \"object\"}");
    cJSON *defined = cJSON_AddObjectToObject(schema, "definitions");
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        with(defined, definitions[i][0], cJSON_Parse(definitions[i][1]));
    with(defined, "step", with_keys(object(), &format_step));
    char *text = cJSON_Print(with_keys(schema, &format_plan));
    buffer_format(out, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(schema);
}
