#include "plan/load/step_source.h"

#include "plan/format/format.h"
#include "secrets/scrubber.h"
#include "secrets/secret_name.h"

typedef struct {
    Slice document;
    size_t at, end; // what is still to be copied
    Scrubber *scrubber;
    Buffer text;
} Copy;

static void copy_up_to(Copy *copy, size_t offset) {
    buffer_append(&copy->text, (Slice){copy->document.data + copy->at, offset - copy->at});
    copy->at = offset;
}

// "{{ env.token }}" or "Bearer {{ env.token }}".
static bool only_names_secret(Slice text) {
    Slice before = slice_take(text, slice_find(text, SLICE("{{")));
    return slice_ends_with(text, SLICE("}}")) &&
           (before.len == 0 || ascii_is_one_of(slice_at(before, before.len - 1), " ="));
}

static void copy_scalar(Copy *copy, const YamlNode *node, Slice name, bool is_url) {
    Slice text = yaml_node_text(node);
    Buffer scrubbed = {0};
    if (secret_name_is(name) && !only_names_secret(text))
        buffer_append(&scrubbed, SECRET_NAME_ALL);
    else if (is_url)
        scrubber_write_url(copy->scrubber, &scrubbed, text);
    else
        scrubber_write_body(copy->scrubber, &scrubbed, (TypedBody){.bytes = text}, SIZE_MAX);
    if (!slice_equal(buffer_slice(&scrubbed), text)) {
        copy_up_to(copy, node->start);
        buffer_append(&copy->text, buffer_slice(&scrubbed));
        copy->at = node->end;
        buffer_append_text(&copy->text, node->flags & NODE_BLOCK ? "\n" : "");
    }
    buffer_free(&scrubbed);
}

// What an alias stands for is written elsewhere.
static void copy_node(Copy *copy, const YamlNode *node, Slice name, bool is_url) {
    if (node->start < copy->at || node->end > copy->end)
        return;
    if (node->kind == NODE_SCALAR)
        copy_scalar(copy, node, name, is_url);
    for (size_t i = 0; node->kind == NODE_LIST && i < node->len; i++)
        copy_node(copy, &node->items[i], name, false);
    for (size_t i = 0; node->kind == NODE_MAP && i < node->len; i++) {
        const YamlPair *pair = &node->pairs[i];
        Slice key = pair->key.kind == NODE_SCALAR ? yaml_node_text(&pair->key) : SLICE("");
        copy_node(copy, &pair->value, secret_name_below(name, key), slice_is(key, "url"));
    }
}

static Slice without_indent(Slice text, size_t indent, Arena *arena) {
    Buffer lines = {0};
    for (Slice rest = slice_trim(text); rest.data;) {
        Slice line = slice_split(&rest, '\n');
        line.len -= slice_ends_with(line, SLICE("\r"));
        for (size_t i = 0; i < indent && slice_starts_with(line, SLICE(" ")); i++)
            line = slice_skip(line, 1);
        buffer_append(&lines, line);
        buffer_append_text(&lines, rest.data ? "\n" : "");
    }
    return buffer_finish(&lines, arena);
}

Slice step_source_copy(Slice document, const YamlNode *step, Arena *arena) {
    Copy copy = {document, step->start, step->end, .scrubber = scrubber_new()};
    for (const YamlPair *pair = step->pairs; pair < step->pairs + step->len; pair++)
        if (!slice_is(yaml_node_text(&pair->key), format_step.keys[STEP_RESULTS].name))
            copy_node(&copy, &pair->value, SLICE(""), false);
    copy_up_to(&copy, step->end);
    size_t indent = slice_after_last(slice_take(document, step->start), '\n').len;
    Slice text = without_indent(buffer_slice(&copy.text), indent, arena);
    buffer_free(&copy.text);
    scrubber_free(copy.scrubber);
    return text;
}
