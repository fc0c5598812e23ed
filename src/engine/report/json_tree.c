#include "report/json_tree.h"

#include "base/encoding.h"
#include "value/json.h"

// No JSON holds this byte. Tagged text is TAG, its form, its JSON and TAG.
#define TAG '\x01'

// Around a member: quotes, a colon, a comma and brackets, and the slack that cJSON asks for.
enum { PUNCTUATION = 16 };

JsonNode json_tree_start(JsonTree *tree, Printer *printer) {
    tree->printer = printer;
    tree->root = (cJSON){.type = cJSON_Object};
    tree->size = PUNCTUATION;
    tree->arena = arena_over(tree->storage, sizeof tree->storage);
    return (JsonNode){tree, &tree->root};
}

void json_tree_print(JsonTree *tree, size_t open) {
    Buffer *out = tree->printer->out;
    char *room = buffer_reserve(out, tree->size);
    if (room && cJSON_PrintPreallocated(&tree->root, room, (int)tree->size, false))
        out->len += strlen(room) - open;
    else
        out->overflowed = true;
    arena_free(&tree->arena);
}

// Every key is a constant and every text is escaped already, so there is nothing to look at.
static void write_node(Buffer *out, const cJSON *node) {
    if (node->type & (cJSON_Object | cJSON_Array)) {
        const char *brackets = node->type & cJSON_Object ? "{}" : "[]";
        buffer_append_byte(out, brackets[0]);
        for (const cJSON *child = node->child; child; child = child->next) {
            if (child->string) {
                buffer_append_byte(out, '"');
                buffer_append_text(out, child->string);
                buffer_append(out, SLICE("\":"));
            }
            write_node(out, child);
            if (child->next)
                buffer_append_byte(out, ',');
        }
        buffer_append_byte(out, brackets[1]);
    } else {
        buffer_append_text(out, node->valuestring);
    }
}

void json_tree_print_directly(JsonTree *tree, size_t open) {
    write_node(tree->printer->out, &tree->root);
    tree->printer->out->len -= open;
    arena_free(&tree->arena);
}

static JsonNode add(JsonNode parent, const char *key, int type) {
    cJSON *node = ARENA_NEW(&parent.tree->arena, cJSON);
    node->type = type;
    if (key)
        cJSON_AddItemToObjectCS(parent.node, key, node);
    else
        cJSON_AddItemToArray(parent.node, node);
    parent.tree->size += (key ? strlen(key) : 0) + PUNCTUATION;
    return (JsonNode){parent.tree, node};
}

JsonNode json_tree_object(JsonNode parent, const char *key) {
    return add(parent, key, cJSON_Object);
}

JsonNode json_tree_list(JsonNode parent, const char *key) {
    return add(parent, key, cJSON_Array);
}

void json_tree_null(JsonNode parent, const char *key) {
    json_tree_raw(parent, key, SLICE("null"));
}

void json_tree_boolean(JsonNode parent, const char *key, bool value) {
    json_tree_raw(parent, key, value ? SLICE("true") : SLICE("false"));
}

void json_tree_raw(JsonNode parent, const char *key, Slice json) {
    add(parent, key, cJSON_Raw).node->valuestring =
        (char *)arena_copy(&parent.tree->arena, json).data;
    parent.tree->size += json.len;
}

// A value is drafted at the end of the output, and moved from there into the tree.
static void add_draft(JsonNode parent, const char *key, size_t start) {
    Buffer *out = parent.tree->printer->out;
    json_tree_raw(parent, key, slice_skip(buffer_slice(out), start));
    out->len = start;
}

void json_tree_count(JsonNode parent, const char *key, uint64_t count) {
    Buffer *out = parent.tree->printer->out;
    size_t start = out->len;
    buffer_append_unsigned(out, count);
    add_draft(parent, key, start);
}

void json_tree_duration(JsonNode parent, const char *key, Nanos duration) {
    Printer *printer = parent.tree->printer;
    size_t start = printer->out->len;
    if (duration < 0)
        printer_words(printer, "null");
    else
        printer_duration(printer, duration, MILLISECOND);
    add_draft(parent, key, start);
}

void json_tree_date(JsonNode parent, const char *key, Nanos wall) {
    Printer *printer = parent.tree->printer;
    size_t start = printer->out->len;
    printer_words(printer, "\"");
    printer_date(printer, wall);
    printer_words(printer, "\"");
    add_draft(parent, key, start);
}

void json_tree_name(JsonNode parent, const char *key, Slice name) {
    Buffer *out = parent.tree->printer->out;
    size_t start = out->len;
    json_write_string(out, name);
    add_draft(parent, key, start);
}

void json_tree_word(JsonNode parent, const char *key, const char *word) {
    json_tree_name(parent, key, slice_of(word));
}

void json_tree_scrubbed(JsonNode parent, const char *key, Slice text, TextForm form) {
    Buffer *out = parent.tree->printer->out;
    size_t start = out->len;
    buffer_append(out, (Slice){(const char[]){TAG, (char)form}, 2});
    if (form == TEXT_AS_JSON)
        buffer_append(out, text);
    else
        json_write(out, value_of_text(form == TEXT_AS_BASE64 ? VALUE_BYTES : VALUE_STRING, text));
    buffer_append_byte(out, TAG);
    add_draft(parent, key, start);
}

void json_tree_text(JsonNode parent, const char *key, Slice text) {
    Printer *printer = parent.tree->printer;
    scrubber_write_text(printer->scrubber, printer_scratch(printer), text);
    json_tree_scrubbed(parent, key, buffer_slice(&printer->scratch), TEXT_AS_STRING);
}

void json_tree_fields(JsonNode parent, const char *key, Fields fields) {
    Printer *printer = parent.tree->printer;
    JsonNode list = json_tree_list(parent, key);
    for (size_t i = 0; i < fields.count; i++) {
        JsonNode field = json_tree_object(list, NULL);
        json_tree_text(field, "name", fields.items[i].name);
        scrubber_write_header(printer->scrubber, printer_scratch(printer), fields.items[i]);
        json_tree_scrubbed(field, "value", buffer_slice(&printer->scratch), TEXT_AS_STRING);
    }
}

typedef struct {
    Scrubber *late;
    Buffer scratch;
    Arena arena;
} Hiding;

static bool hide_in_text(Hiding *work, Slice *text) {
    buffer_clear(&work->scratch);
    bool has_changed = printer_hide_late(work->late, &work->scratch, *text, false);
    if (has_changed)
        *text = arena_copy(&work->arena, buffer_slice(&work->scratch));
    return has_changed;
}

// Every string, key and number. The value has just been parsed, and is changed in place.
static void hide_in_value(Hiding *work, Value *value) {
    Slice text = value_text_or_empty(*value);
    if (hide_in_text(work, &text))
        *value = value_string(text);
    for (size_t i = 0; value->kind == VALUE_LIST && i < value->len; i++)
        hide_in_value(work, (Value *)&value->items[i]);
    for (size_t i = 0; value->kind == VALUE_OBJECT && i < value->len; i++) {
        hide_in_text(work, (Slice *)&value->members[i].key);
        hide_in_value(work, (Value *)&value->members[i].value);
    }
}

static void write_hidden(Hiding *work, Buffer *out, Slice json, TextForm form) {
    Value value = {0};
    json_parse(json, &work->arena, &value, &(Error){0});
    Buffer bytes = {0};
    if (form == TEXT_AS_BASE64 && encoding_read_base64(&bytes, value_text(value)))
        value = value_string(buffer_slice(&bytes));
    hide_in_value(work, &value);
    // Only a «marker» can be what a URI has no room for.
    for (size_t i = 0; form == TEXT_AS_URI && i < value.len; i++) {
        if ((signed char)value.text[i] > ' ')
            buffer_append_byte(&bytes, value.text[i]);
        else
            encoding_write_percent(&bytes, (Slice){value.text + i, 1}, SPACE_AS_PERCENT);
    }
    if (form == TEXT_AS_BASE64)
        value.kind = VALUE_BYTES;
    json_write(out, form == TEXT_AS_URI ? value_string(buffer_slice(&bytes)) : value);
    buffer_free(&bytes);
}

void json_tree_finish(Scrubber *late, Buffer *out, Slice printed) {
    Hiding work = {.late = late};
    for (buffer_append(out, slice_split(&printed, TAG)); printed.len;
         buffer_append(out, slice_split(&printed, TAG))) {
        Slice tagged = slice_split(&printed, TAG);
        if (late)
            write_hidden(&work, out, slice_skip(tagged, 1), (TextForm)tagged.data[0]);
        else
            buffer_append(out, slice_skip(tagged, 1));
    }
    buffer_free(&work.scratch);
    arena_free(&work.arena);
}
