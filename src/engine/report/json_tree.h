// One entry of a report in JSON, as a cJSON tree. cJSON would round a number and cut a string at a
// NUL, so both go in as raw text that vero's own writer has made.
//
// Text from a plan or a server is scrubbed as it goes in, and tagged. When the report is written,
// json_tree_finish visits every such text for the secrets that were learnt since.
#pragma once

#include "report/printer.h"

#include <cJSON.h>

typedef struct {
    Printer *printer;
    cJSON root;
    size_t size; // at least that of its text
    Arena arena; // holds its nodes
    _Alignas(ARENA_ALIGNMENT) char storage[16 << 10];
} JsonTree;

// An object or a list. Each function adds to one, under a constant `key` that is NULL in a list.
typedef struct {
    JsonTree *tree;
    cJSON *node;
} JsonNode;

// Returns its outermost object.
JsonNode json_tree_start(JsonTree *tree, Printer *printer);
// Prints it on one line, less `open` closing brackets, and frees it.
void json_tree_print(JsonTree *tree, size_t open);
// The same text, faster: the HTML report needs that to keep its budget.
void json_tree_print_directly(JsonTree *tree, size_t open);
// Appends what was printed without its tags, and without the secrets of `late` if that is not NULL.
void json_tree_finish(Scrubber *late, Buffer *out, Slice printed);

JsonNode json_tree_object(JsonNode parent, const char *key);
JsonNode json_tree_list(JsonNode parent, const char *key);
void json_tree_raw(JsonNode parent, const char *key, Slice json);
void json_tree_null(JsonNode parent, const char *key);
void json_tree_boolean(JsonNode parent, const char *key, bool value);
void json_tree_count(JsonNode parent, const char *key, uint64_t count);
// In milliseconds. A negative one is null.
void json_tree_duration(JsonNode parent, const char *key, Nanos duration);
void json_tree_date(JsonNode parent, const char *key, Nanos wall);

// vero's own words and the names of tasks, which are never hidden.
void json_tree_word(JsonNode parent, const char *key, const char *word);
void json_tree_name(JsonNode parent, const char *key, Slice name);

// Any other text.
void json_tree_text(JsonNode parent, const char *key, Slice text);
// A list of objects with a "name" and a "value", which is scrubbed as a header's.
void json_tree_fields(JsonNode parent, const char *key, Fields fields);

typedef enum {
    TEXT_AS_STRING = 's',
    TEXT_AS_URI = 'u',    // it is percent-encoded, and must stay so
    TEXT_AS_BASE64 = 'b', // it is to be encoded
    TEXT_AS_JSON = 'j',   // it is a whole value
} TextForm;

// The same for text that the caller has scrubbed for its place, such as a header's value.
void json_tree_scrubbed(JsonNode parent, const char *key, Slice text, TextForm form);
