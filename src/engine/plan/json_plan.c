#include "plan/json_plan.h"

#include "plan/compile.h"
#include "value/json.h"

typedef struct {
    const Context *context;
    Buffer text; // since the last gap
    VECTOR(JsonPart) parts;
} Writer;

static void write_node(Writer *writer, const Site *site);

static void end_part(Writer *writer, const Site *site, const Template *value) {
    Slice text = arena_copy(site->source->load->arena, buffer_slice(&writer->text));
    VECTOR_PUSH(&writer->parts, (JsonPart){text, value});
    buffer_clear(&writer->text);
}

// A phone number or an address, of which YAML would make another number.
static bool would_be_respelt(Slice number) {
    return slice_at(number, 0) == '+' || ascii_is_one_of(slice_at(number, 1), "xo");
}

static void write_scalar(Writer *writer, const Site *site) {
    Slice text = yaml_node_text(site->node);
    Value value = {0};
    Error error = {0};
    if (site_is_template(text))
        end_part(writer, site, compile_text(site, writer->context, text));
    else if (yaml_node_type(site->node) == VALUE_STRING)
        json_write_string(&writer->text, text);
    else if (yaml_node_type(site->node) == VALUE_NUMBER && would_be_respelt(text))
        site_error(site, "JSON has no number %.*s; quote it to make it a string", SLICE_ARG(text));
    else if (yaml_node_value(site->node, &site->source->arena, &value, &error))
        json_write(&writer->text, value);
    else
        site_error(site, "%.*s", SLICE_ARG(error.message));
}

static void write_list(Writer *writer, const Site *list) {
    buffer_append_byte(&writer->text, '[');
    for (size_t i = 0; i < list->node->len; i++) {
        Site item = site_of_item(list, i);
        if (i > 0)
            buffer_append_byte(&writer->text, ',');
        write_node(writer, &item);
    }
    buffer_append_byte(&writer->text, ']');
}

static void write_map(Writer *writer, const Site *map) {
    buffer_append_byte(&writer->text, '{');
    for (size_t i = 0; i < map->node->len; i++) {
        Slice key = {0};
        if (!site_key(map, &map->node->pairs[i], &key))
            continue;
        if (i > 0)
            buffer_append_byte(&writer->text, ',');
        json_write_string(&writer->text, key);
        buffer_append_byte(&writer->text, ':');
        Site member = site_of_pair(map, &map->node->pairs[i]);
        write_node(writer, &member);
    }
    buffer_append_byte(&writer->text, '}');
}

// An API's own `secretRef` holds a map, as in Kubernetes; vero's holds a name.
static bool is_secret_ref(const YamlNode *node) {
    const YamlNode *name = node->len == 1 ? yaml_node_find(node, SLICE("secretRef")) : NULL;
    return name && name->kind == NODE_SCALAR && !(node->pairs[0].key.flags & NODE_QUOTED);
}

static void write_node(Writer *writer, const Site *site) {
    YamlNodeKind kind = site->node->kind;
    if (!site_expect(site, kind, "a value"))
        return;
    if (is_secret_ref(site->node))
        site_error(site, "secretRef belongs in env; give it a name there, and read it here as "
                         "{{ env.NAME }}, or quote the key to send it as it is");
    else if (kind == NODE_SCALAR)
        write_scalar(writer, site);
    else if (kind == NODE_LIST)
        write_list(writer, site);
    else
        write_map(writer, site);
}

void json_plan_read(const Site *site, const Context *context, BodyPlan *body) {
    Writer writer = {.context = context};
    write_node(&writer, site);
    if (writer.text.len)
        end_part(&writer, site, NULL);
    body->json =
        ARENA_COPY_ARRAY(site->source->load->arena, writer.parts.items, writer.parts.count);
    body->json_count = writer.parts.count;
    VECTOR_FREE(&writer.parts);
    buffer_free(&writer.text);
}
