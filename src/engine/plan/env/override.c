#include "plan/env/override.h"

#include "base/file.h"
#include "base/text.h"
#include "expr/typo.h"
#include "plan/env/env_value.h"

#include <unictype.h>

static bool is_at(const Dotenv *dotenv, const char *set) {
    return dotenv->rest.len && ascii_is_one_of(dotenv->rest.data[0], set);
}

// Any line end comes out as LF.
static char take_byte(Dotenv *dotenv) {
    char c = dotenv->rest.data[0];
    dotenv->rest = slice_skip(dotenv->rest, slice_starts_with(dotenv->rest, SLICE("\r\n")) ? 2 : 1);
    if (c != '\r' && c != '\n')
        return c;
    dotenv->lines_read++;
    return '\n';
}

static void skip_all(Dotenv *dotenv, const char *set) {
    while (is_at(dotenv, set))
        take_byte(dotenv);
}

static Slice take_until(Dotenv *dotenv, const char *set) {
    Slice start = dotenv->rest;
    while (dotenv->rest.len && !is_at(dotenv, set))
        take_byte(dotenv);
    return slice_take(start, start.len - dotenv->rest.len);
}

static Slice take_name(Dotenv *dotenv) {
    Slice name = take_until(dotenv, "=: \t\r\n");
    skip_all(dotenv, " \t");
    return name;
}

// A name with a stray or invisible character would pass for an unrelated one.
static bool is_name(Slice rest) {
    while (rest.len) {
        TextCharacter c = text_first_character(rest, (char[TEXT_MAX_ESCAPE]){0});
        if (!ascii_is_one_of(rest.data[0], "_-.") && !uc_is_alnum(c.code) &&
            !uc_is_general_category(c.code, UC_CATEGORY_M))
            return false;
        rest = slice_skip(rest, c.size);
    }
    return true;
}

static Slice take_bare_value(Dotenv *dotenv) {
    Slice line = take_until(dotenv, "\r\n");
    for (size_t i = 1; i < line.len; i++) {
        if (line.data[i] == '#' && ascii_is_one_of(line.data[i - 1], " \t"))
            return slice_trim(slice_take(line, i));
    }
    return slice_trim(line);
}

// After a backslash. One that starts no escape stays, as in a Windows path.
static char take_escape(Dotenv *dotenv) {
    static const char escapes[] = "nrt\"\\$", meanings[] = "\n\r\t\"\\$";
    if (!is_at(dotenv, escapes))
        return '\\';
    return meanings[strchr(escapes, take_byte(dotenv)) - escapes];
}

static const char *take_quoted_value(Dotenv *dotenv, Arena *arena, Slice *value) {
    char quote = take_byte(dotenv);
    Buffer text = {0};
    while (dotenv->rest.len && dotenv->rest.data[0] != quote) {
        char c = take_byte(dotenv);
        if (c == '\\' && quote == '"')
            c = take_escape(dotenv);
        buffer_append_byte(&text, c);
    }
    *value = buffer_finish(&text, arena);
    if (dotenv->rest.len == 0)
        return "the quote that opens this value is never closed";
    take_byte(dotenv);
    skip_all(dotenv, " \t");
    if (dotenv->rest.len && !is_at(dotenv, "#\r\n"))
        return "there is more after the value's closing quote; inside double quotes, write \\\"";
    return NULL;
}

static const char *take_entry(Dotenv *dotenv, Arena *arena, DotenvEntry *entry) {
    entry->name = take_name(dotenv);
    if (slice_is(entry->name, "export") && !is_at(dotenv, "="))
        entry->name = take_name(dotenv);
    if (is_at(dotenv, ":"))
        return "write NAME=VALUE here, or give a YAML file a name that ends in .yaml";
    bool is_bare = !dotenv->rest.len || is_at(dotenv, "#\r\n");
    if (is_bare && entry->name.len && is_name(entry->name)) {
        const char *inherited = getenv(arena_copy(arena, entry->name).data);
        entry->is_unset = !inherited;
        entry->value = slice_of(inherited ? inherited : "");
        return NULL;
    }
    if (entry->name.len == 0 || !is_at(dotenv, "="))
        return "a line must be NAME=VALUE, a # comment or empty";
    if (!is_name(entry->name))
        return "a name is made of letters, digits, _, - and dots; look for an invisible character";
    take_byte(dotenv);
    Dotenv ahead = *dotenv;
    skip_all(&ahead, " \t");
    if (!is_at(&ahead, "\"'")) {
        entry->value = take_bare_value(dotenv);
        return NULL;
    }
    *dotenv = ahead;
    return take_quoted_value(dotenv, arena, &entry->value);
}

bool dotenv_next(Dotenv *dotenv, Arena *arena, DotenvEntry *entry) {
    for (skip_all(dotenv, " \t\r\n"); is_at(dotenv, "#"); skip_all(dotenv, " \t\r\n"))
        take_until(dotenv, "\r\n");
    if (dotenv->rest.len == 0)
        return false;
    *entry = (DotenvEntry){.line = dotenv->lines_read + 1};
    entry->fault = take_entry(dotenv, arena, entry);
    take_until(dotenv, "\r\n");
    return true;
}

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
        else if (!entry.is_unset)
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
    if (!source_parse(file, (Slice){0}) || yaml_node_type(map) == VALUE_NIL)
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
    load->overrides_incomplete |= load->fault_count > faults;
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

enum { MIN_TYPO_LENGTH = 6 };

static void report_unused_flag(Load *load, Slice name) {
    const Plan *plan = load->plan;
    Arena *arena = &load->problems->arena;
    Suggestion suggestion = {.typed = name};
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++)
            suggestion_offer(&suggestion, file->env.members[i].key);
    }
    if (load->uses_incomplete && suggestion.best.len == 0)
        return;
    const Source *last = load->plans.items[load->plans.count - 1];
    problems_add(load->problems,
                 (Problem){.file = last->path,
                           .file_index = last->rank,
                           .path = arena_format(arena, "--env %.*s", SLICE_ARG(name)),
                           .message = arena_format(arena, "no plan declares or reads this name%s",
                                                   suggestion_words(&suggestion, arena))});
}

// The env names of all plans, each once.
typedef struct {
    Table by_fold; // from what suggestion_fold makes of one to its place in the list
    VECTOR(Slice) list;
} Names;

static Names gather_names(const Plan *plan) {
    Names names = {0};
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++) {
            Slice folded = suggestion_fold(file->env.members[i].key, &names.by_fold.arena);
            if (table_find(&names.by_fold, folded))
                continue;
            table_add(&names.by_fold, folded)->index = names.list.count;
            VECTOR_PUSH(&names.list, file->env.members[i].key);
        }
    }
    return names;
}

static bool sets(const Load *load, const Source *file, Slice name) {
    const TableSlot *slot = table_find(&load->overrides_by_name, name);
    const Override *it = slot ? slot->constant : NULL;
    while (it && it->file != file)
        it = it->earlier;
    return it != NULL;
}

// Empty where there is none. Short names are often one letter apart by chance.
static Slice find_meant(const Site *site, Slice unread, Names *names) {
    const TableSlot *slot =
        table_find(&names->by_fold, suggestion_fold(unread, &names->by_fold.arena));
    if (slot)
        return names->list.items[slot->index];
    if (unread.len >= MIN_TYPO_LENGTH && site_may_suggest(site, names->list.count))
        for (size_t i = 0; i < names->list.count; i++)
            if (typo_is_likely(unread, names->list.items[i]))
                return names->list.items[i];
    return (Slice){0};
}

// Returns whether the name is another spelling of one that the plans have.
static bool check_spelling(const Load *load, const Override *unread, Names *names) {
    const Site site = {.source = unread->file, .line = unread->line};
    Slice meant = find_meant(&site, unread->name, names);
    if (!meant.len)
        return false;
    if (!sets(load, unread->file, meant))
        site_error(&site, "no plan reads %.*s, so %.*s would keep its value; write it as %.*s",
                   SLICE_ARG(unread->name), SLICE_ARG(meant), SLICE_ARG(meant));
    return true;
}

static void check_files(Load *load) {
    Names names = gather_names(load->plan);
    size_t next = 0;
    for (size_t i = 0; i < load->env_files.count; i++) {
        Source *file = load->env_files.items[i];
        bool is_related = load->uses_incomplete || load->overrides_incomplete;
        for (; next < load->overrides.count && load->overrides.items[next]->file == file; next++) {
            const Override *override = load->overrides.items[next];
            is_related |= override->is_used || check_spelling(load, override, &names);
        }
        if (!is_related)
            site_error(&(Site){.source = file},
                       "this env file sets nothing: no plan declares or reads any name in it");
    }
    table_free(&names.by_fold);
    VECTOR_FREE(&names.list);
}

void override_check(Load *load) {
    if (load->plans.count == 0)
        return;
    if (load->env_files.count)
        check_files(load);
    for (size_t i = 0; i < load->overrides.count; i++) {
        const Override *override = load->overrides.items[i];
        bool is_first_flag = !override->file && (!override->earlier || override->earlier->file);
        if (is_first_flag && !override->is_used)
            report_unused_flag(load, override->name);
    }
}
