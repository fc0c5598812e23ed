#include "plan/load/site.h"

#include "plan/format/yaml_trap.h"
#include "value/yaml_pack.h"

enum { MAX_NAMES_SUGGESTED = 500000 };

static Site child(const Site *parent, const YamlNode *node, Path path, uint32_t line) {
    path.parent = parent->has_path ? &parent->path : NULL;
    return (Site){.source = parent->source,
                  .written_in = parent->written_in,
                  .node = node,
                  .path = path,
                  .line = parent->keeps_line ? parent->line : line,
                  .has_path = true,
                  .keeps_line = parent->keeps_line};
}

void site_enter_pair(Site *site, const Site *map, const YamlPair *pair) {
    bool is_named = pair->key.kind == NODE_SCALAR && pair->key.len;
    Path path = {.key = is_named ? yaml_node_text(&pair->key) : SLICE("")};
    *site = child(map, &pair->value, path, pair->key.line);
}

Site site_of_pair(const Site *map, const YamlPair *pair) {
    Site site;
    site_enter_pair(&site, map, pair);
    return site;
}

Site site_of_item(const Site *list, size_t index) {
    const YamlNode *item = &list->node->items[index];
    return child(list, item, (Path){.index = index}, item->line);
}

Site site_named(const Site *parent, Slice key, uint32_t line) {
    return child(parent, NULL, (Path){.key = key}, line);
}

Site site_keep(const Site *site) {
    Site kept = *site;
    if (site->node)
        kept.node = yaml_pack_keep(&site_file(site)->document, site->node, &site->source->arena);
    kept.path.parent = path_copy(site->path.parent, &site->source->arena);
    return kept;
}

static bool is_list(const Site *site) {
    return site->node->kind == NODE_LIST && !(site->node->flags & NODE_TAGGED);
}

size_t site_count(const Site *site) {
    return is_list(site) ? site->node->len : 1;
}

Site site_at(const Site *site, size_t index) {
    return is_list(site) ? site_of_item(site, index) : *site;
}

static bool is_first_report(const Site *site, Slice message) {
    if (!site->node && !site->written_in)
        return true;
    Table *reported = &site_file(site)->reported;
    Slice key = arena_format(&reported->arena, "%u %.*s",
                             site->node ? site->node->start : site->line, SLICE_ARG(message));
    return !table_find(reported, key) && table_add(reported, key);
}

static Slice write_path(const Site *site, Arena *arena) {
    Buffer text = {0};
    path_write(&text, site->has_path ? &site->path : NULL);
    Slice path = buffer_finish(&text, arena);
    return slice_skip(path, slice_starts_with(path, SLICE(".")));
}

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_TODO } Severity;

__attribute__((format(printf, 3, 0))) static void report(const Site *site, Severity severity,
                                                         const char *format, va_list arguments) {
    const Source *source = site_file(site);
    Problems *problems = source->load->problems;
    Slice message = arena_vformat(&problems->arena, format, arguments);
    if (!is_first_report(site, message))
        return;
    bool is_warning = severity != SEVERITY_ERROR;
    problems_add(problems,
                 (Problem){.file = source->path,
                           .file_index = source->rank,
                           .line = site->line,
                           .path = is_warning ? SLICE("") : write_path(site, &problems->arena),
                           .message = message,
                           .is_warning = is_warning,
                           .is_todo = severity == SEVERITY_TODO});
}

bool site_silent_error(const Site *site) {
    site->source->load->fault_count++;
    return false;
}

bool site_error(const Site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(site, SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    return site_silent_error(site);
}

void site_warn(const Site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(site, site->source->load->options->strict ? SEVERITY_ERROR : SEVERITY_WARNING, format,
           arguments);
    va_end(arguments);
}

void site_todo(const Site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(site, SEVERITY_TODO, format, arguments);
    va_end(arguments);
}

static const char *describe(const YamlNode *node) {
    switch (yaml_node_type(node)) {
    case VALUE_NIL:
        return node->len ? "null" : "empty";
    case VALUE_BOOLEAN:
        return "a boolean";
    case VALUE_NUMBER:
        return "a number";
    case VALUE_LIST:
        return "a list";
    case VALUE_OBJECT:
        return "a map";
    default:
        return "text";
    }
}

static bool report_mismatch(const Site *site, const char *wanted) {
    return site_error(site, "must be %s, but is %s", wanted, describe(site->node));
}

bool site_expect(const Site *site, YamlNodeKind kind, const char *wanted) {
    const char *trap = yaml_trap_in_value(site->node, site_file(site)->text);
    if (trap)
        return site_error(site, "%s", trap);
    return site->node->kind == kind || report_mismatch(site, wanted);
}

bool site_text(const Site *site, const char *wanted, Slice *text) {
    if (!site_expect(site, NODE_SCALAR, wanted))
        return false;
    *text = yaml_node_text(site->node);
    if (text->len <= sizeof "null" && yaml_node_type(site->node) == VALUE_NIL)
        return report_mismatch(site, wanted);
    return true;
}

bool site_literal(const Site *site, const char *wanted, Slice *text) {
    return site_text(site, wanted, text) &&
           (!site_is_template(*text) ||
            site_error(site, "must be %s, written out: it cannot be a template", wanted));
}

bool site_key(const Site *map, const YamlPair *pair, Slice *key) {
    Site site = *map;
    site.node = &pair->key;
    site.line = map->keeps_line ? map->line : pair->key.line;
    if (pair->key.kind != NODE_SCALAR || pair->key.flags & NODE_TAGGED)
        return site_error(&site, "a key must be plain text; quote one that starts with [, { or !");
    *key = yaml_node_text(&pair->key);
    if (site_is_template(*key))
        return site_error(&site, "the key \"%.*s\" cannot be a template; only values are rendered",
                          SLICE_ARG(*key));
    return true;
}

bool site_is_broken(const Site *site, const char *key) {
    for (size_t i = 0; i < site->source->broken_keys.count; i++) {
        if (strcmp(site->source->broken_keys.items[i], key) == 0)
            return true;
    }
    return false;
}

void site_mark_broken(const Site *site, const char *key) {
    site->source->load->uses_incomplete = true;
    if (!site_is_broken(site, key))
        VECTOR_PUSH(&site->source->broken_keys, key);
}

bool site_may_suggest(const Site *site, size_t count) {
    size_t *suggested = &site->source->load->names_suggested;
    if (*suggested > MAX_NAMES_SUGGESTED)
        return false;
    *suggested += count;
    return true;
}

const char *site_suggest(const Site *site, const Suggestion *suggestion) {
    return suggestion_words(suggestion, &site->source->arena);
}
