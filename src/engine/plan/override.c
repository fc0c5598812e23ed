#include "plan/override.h"

#include "base/file.h"
#include "base/text.h"
#include "plan/dotenv.h"
#include "plan/secret_ref.h"
#include "plan/source.h"

static void add(Load *load, Override override) {
    Override *added = ARENA_COPY_ARRAY(&load->scratch, &override, 1);
    TableSlot *slot = table_find_or_add(&load->overrides_by_name, override.name);
    added->earlier = slot->pointer;
    slot->pointer = added;
    VECTOR_PUSH(&load->overrides, added);
}

static void read_dotenv(Source *file) {
    Dotenv dotenv = {0};
    Error error = {0};
    if (!saved_text_decode(buffer_slice(&file->bytes), &file->arena, &dotenv.rest, &error)) {
        site_error(&(Site){.source = file}, "%.*s", SLICE_ARG(error.message));
        return;
    }
    for (DotenvEntry entry; dotenv_next(&dotenv, &file->arena, &entry);) {
        const Site site = {.source = file, .line = entry.line};
        if (entry.fault)
            site_error(&site, "%s", entry.fault);
        else if (!text_is_utf8(entry.name) || !text_is_utf8(entry.value))
            site_error(&site, "this line is not UTF-8; save the file in that encoding");
        else
            add(file->load, (Override){entry.name, entry.value, file, .line = entry.line});
    }
}

// Read as a map, its title would become the value of `name`.
static bool is_postman_environment(const YamlNode *map) {
    const YamlNode *values = yaml_node_find(map, SLICE("values"));
    return yaml_node_find(map, SLICE("_postman_variable_scope")) ||
           (yaml_node_find(map, SLICE("name")) && values && values->kind == NODE_LIST &&
            values->len && yaml_node_find(values->items, SLICE("key")) &&
            yaml_node_find(values->items, SLICE("value")));
}

static void read_yaml(Source *file) {
    const YamlNode *map = &file->document.root;
    if (!source_parse(file) || yaml_node_type(map) == VALUE_NIL)
        return;
    source_report_faults(file);
    const Site root = {.source = file, .node = map, .line = map->line};
    if (!site_expect(&root, NODE_MAP, "a map, with \"name: value\" on each line"))
        return;
    if (is_postman_environment(map)) {
        site_error(
            &(Site){.source = file},
            "this is a Postman environment; make an env file of it with vero import postman");
        return;
    }
    for (const YamlPair *pair = map->pairs; pair < map->pairs + map->len; pair++) {
        Override override = {.file = file, .node = &pair->value, .line = pair->key.line};
        if (pair->value.kind == NODE_SCALAR && yaml_node_type(&pair->value) != VALUE_NIL)
            override.text = yaml_node_text(&pair->value);
        if (site_key(&root, pair, &override.name))
            add(file->load, override);
    }
}

static void read_file(Load *load, Slice path) {
    Source *file = source_new(load, path, path);
    VECTOR_PUSH(&load->env_files, file);
    size_t faults = load->fault_count;
    Error error = {0};
    if (!source_read(file, &error))
        site_error(&(Site){.source = file}, "cannot read the env file: %.*s",
                   SLICE_ARG(error.message));
    else if (file_is_yaml(path) || file_has_extension(path, ".json"))
        read_yaml(file);
    else
        read_dotenv(file);
    load->overrides_unsure |= load->fault_count > faults;
}

void override_read_all(Load *load) {
    const LoadOptions *options = load->options;
    for (size_t i = 0; i < options->env_files.count; i++)
        read_file(load, slice_of(options->env_files.items[i]));
    for (size_t i = 0; i < options->overrides.count; i++)
        add(load, (Override){.name = options->overrides.items[i].name,
                             .text = options->overrides.items[i].value});
}

static Override *find_last(const Load *load, Slice name) {
    const TableSlot *slot = table_find(&load->overrides_by_name, name);
    return slot ? slot->pointer : NULL;
}

static const Override *take(Override *last) {
    for (Override *it = last; it && !it->is_used; it = it->earlier)
        it->is_used = true;
    return last;
}

const Override *override_take(Load *load, Slice name) {
    return take(find_last(load, name));
}

const Override *override_take_variable(Load *load, Slice name) {
    Override *last = find_last(load, name);
    while (last && (!last->file || (last->node && secret_ref_is(last->node))))
        last = last->earlier;
    return take(last);
}

Site override_site(const Override *override, const Site *name) {
    if (!override->file)
        return *name;
    return (Site){.source = name->source,
                  .written_in = override->file,
                  .node = override->node,
                  .path.key = override->name,
                  .has_path = true,
                  .line = override->line};
}
