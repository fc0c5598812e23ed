#include "plan/env/env_value.h"

#include "base/file.h"
#include "plan/format/section.h"
#include "plan/load/secrecy.h"
#include "value/json.h"
#include "value/number.h"

bool secret_ref_is(const YamlNode *map) {
    for (size_t i = 0; map->kind == NODE_MAP && i < map->len; i++) {
        const YamlNode *key = &map->pairs[i].key;
        if (key->kind != NODE_SCALAR)
            continue;
        // A misspelt one must not go out as an object, but `secret` is a fair name for a value.
        Suggestion near = {.typed = yaml_node_text(key)};
        suggestion_offer(&near, slice_of(format_secret_ref.keys[SECRET_REF_NAME].name));
        if (near.best.len && near.distance <= 1)
            return true;
    }
    return false;
}

static Slice read_variable(const Entry *variable, Slice name, const char **fault) {
    Source *source = variable->site.source;
    Load *load = source->load;
    const Override *set = override_take_variable(load, variable->text);
    if (set && set->node) {
        const Site place = override_site(set, &variable->site);
        if (!site_expect(&place, NODE_SCALAR, "text"))
            return SLICE("");
    }
    if (load->options->skip_secrets || (!set && load->overrides_incomplete))
        return SLICE("");
    if (set) {
        *fault = arena_format(&source->arena, "the secret %.*s is empty in %.*s, on line %u",
                              SLICE_ARG(set->name), SLICE_ARG(set->file->path), set->line)
                     .data;
        return arena_copy(load->arena, set->text);
    }
    *fault = arena_format(&source->arena,
                          "the environment variable %.*s is unset or empty; export it, or pass "
                          "--env %.*s=VALUE",
                          SLICE_ARG(variable->text), SLICE_ARG(name))
                 .data;
    const char *secret = getenv(arena_copy(&source->arena, variable->text).data);
    Slice given = fields_find(load->options->variables, variable->text);
    return arena_copy(load->arena, secret && *secret ? slice_of(secret)
                                   : given.data      ? given
                                                     : SLICE(""));
}

// Blank lines after a secret of one line are an editor's. Spaces on that line may belong to a
// password, and one of several lines, such as a key, may need a newline at its end.
static Slice without_last_newlines(Slice text) {
    size_t end = text.len;
    for (size_t at = text.len; at && ascii_is_space(text.data[at - 1]); at--)
        end = ascii_is_one_of(text.data[at - 1], "\r\n") ? at - 1 : end;
    if (slice_contains(slice_take(text, end), SLICE("\n")))
        end = text.len - slice_ends_with(text, SLICE("\n")) - slice_ends_with(text, SLICE("\r\n"));
    return slice_take(text, end);
}

static Slice read_secret_file(const Site *map, const char **fault) {
    Source *source = map->source;
    Entries entries;
    section_read(map, &format_secret_file, &entries);
    const Entry *written = &entries.at[SECRET_FILE_PATH];
    if (!written->valid || source->load->options->skip_secrets)
        return SLICE("");
    Slice path = file_join(&source->arena, site_file(map)->directory, written->text);
    Buffer bytes = {0};
    Error error = {.message = SLICE("it is empty")};
    Slice secret = SLICE("");
    if (file_read(path, FILE_MAX_SIZE, &bytes, &source->arena, &error) &&
        saved_text_decode(buffer_slice(&bytes), &source->arena, &secret, &error))
        secret = arena_copy(source->load->arena, without_last_newlines(secret));
    *fault = arena_format(&source->arena, "cannot read a secret from \"%.*s\": %.*s",
                          SLICE_ARG(path), SLICE_ARG(error.message))
                 .data;
    buffer_free(&bytes);
    return secret;
}

// The secret of the env name `name`, in the plan's arena. Where it is empty, `fault` is the message
// for a task that needs it, or NULL if no secrets are read or the fault is reported already.
static Slice secret_ref_read(const Site *map, Slice name, const char **fault) {
    Entries entries;
    section_read(map, &format_secret_ref, &entries);
    const Entry *entry = &entries.at[SECRET_REF_NAME];
    *fault = NULL;
    if (!entry->valid)
        return SLICE("");
    return entry->site.node->kind == NODE_MAP ? read_secret_file(&entry->site, fault)
                                              : read_variable(entry, name, fault);
}

static void mark_what_is_read(Load *load, bool is_narrowed) {
    Uses uses = {0};
    for (size_t i = 0; i < load->task_reads.count; i++) {
        const TaskReads *reads = &load->task_reads.items[i];
        const Task *task = &load->tasks.items[reads->task].task;
        uint32_t index = 0;
        if (is_narrowed && (!plan_find_task(load->plan, task->file, task->name, &index) ||
                            load->plan->tasks[index + task->is_join].is_left_out))
            continue;
        uses.count = 0;
        variables_append_uses(&load->variables, reads->uses, &uses);
        variables_spread(&load->variables, &uses, MARK_READ);
    }
    VECTOR_FREE(&uses);
}

void secret_ref_defer_missing(Load *load) {
    Uses uses = {0};
    for (size_t i = 0; load->missing_secrets.count && i < load->task_reads.count; i++) {
        const TaskReads *reads = &load->task_reads.items[i];
        Task *task = &load->tasks.items[reads->task].task;
        uses.count = 0;
        variables_append_uses(&load->variables, reads->uses, &uses);
        variables_spread(&load->variables, &uses, MARK_READ);
        for (size_t at = 0; !task->details->missing_secret.len && at < load->missing_secrets.count;
             at++)
            if (load->missing_secrets.items[at].variable->marks & MARK_READ)
                plan_task_unshare(task, load->arena)->missing_secret =
                    arena_copy(load->arena, slice_of(load->missing_secrets.items[at].fault));
        for (size_t at = 0; at < uses.count; at++)
            uses.items[at].variable->marks &= ~(unsigned)MARK_READ;
    }
    VECTOR_FREE(&uses);
    load->missing_secrets.count = 0;
}

void secret_ref_report_missing(Load *load, bool is_narrowed) {
    if (load->missing_secrets.count)
        mark_what_is_read(load, is_narrowed);
    for (size_t i = 0; i < load->missing_secrets.count; i++) {
        const MissingSecret *missing = &load->missing_secrets.items[i];
        if (!(missing->variable->marks & MARK_READ))
            continue;
        if (load->options->skip_secrets)
            site_todo(missing->site, "%s", missing->fault);
        else
            site_error(missing->site, "%s", missing->fault);
    }
}

static void read_text(const Site *site, Slice text, Value *slot, EnvValue *value) {
    if (value->is_data || !site_is_template(text)) {
        *slot = value_string(arena_copy(site->source->load->arena, text));
        return;
    }
    const Variables *variables = &site->source->load->variables;
    size_t uses = variables->uses.count;
    const Template *template = compile_text(site, &value->context, text);
    *slot = value_string(SLICE(""));
    VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site),
                                      .slot = slot,
                                      .template = template,
                                      .reads = variables_uses_since(variables, uses)});
}

static void set_secret(const Site *site, Slice secret, const char *fault, Value *slot,
                       EnvValue *value) {
    *slot = value_string(secret);
    slot->secrecy = VALUE_HOLDS_SECRET;
    if (secret.len == 0)
        VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site), .slot = slot, .fault = fault});
}

static void read_secret_ref(const Site *site, Slice name, Value *slot, EnvValue *value) {
    const char *fault = NULL;
    Slice secret = secret_ref_read(site, name, &fault);
    set_secret(site, secret, fault, slot, value);
    secrecy_add_value(site->source->load, name, *slot, 1);
    value->has_secret_ref = true;
}

static const YamlPair *missing_value_of(const YamlNode *map, const EnvValue *value) {
    bool may_be = map->len == 1 && !value->is_data && value->context.stage == STAGE_ENV;
    return may_be ? yaml_node_find_pair(map, SLICE("missingValue")) : NULL;
}

static void read_missing(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Site reason = site_of_pair(site, missing_value_of(site->node, value));
    Slice text = SLICE("");
    site_text(&reason, "text that says what to give", &text);
    Slice fault = arena_format(&site->source->arena,
                               "a value is missing (%.*s); write it here, or pass --env %.*s=VALUE",
                               SLICE_ARG(slice_trim(text)), SLICE_ARG(name));
    *slot = value_string(SLICE(""));
    VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site), .slot = slot, .fault = fault.data});
}

static void read_map(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Arena *arena = site->source->load->arena;
    const YamlNode *map = site->node;
    Member *members = ARENA_ARRAY(&site->source->arena, Member, map->len);
    for (size_t i = 0; i < map->len; i++) {
        if (!site_key(site, &map->pairs[i], &members[i].key))
            return;
        members[i].key = arena_copy(arena, members[i].key);
    }
    *slot = value_object(arena, members, map->len);
    for (size_t i = 0; i < map->len; i++) {
        Site member = site_of_pair(site, &map->pairs[i]);
        env_value_read(&member, name, (Value *)&slot->members[i].value, value);
    }
}

static void read_list(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Value *items = ARENA_ARRAY(site->source->load->arena, Value, site->node->len);
    *slot = value_list(items, site->node->len);
    for (size_t i = 0; i < site->node->len; i++) {
        Site item = site_of_item(site, i);
        env_value_read(&item, name, &items[i], value);
    }
}

static void read_scalar(const Site *site, Value *slot, EnvValue *value) {
    Slice text = yaml_node_text(site->node);
    ValueKind kind = yaml_node_type(site->node);
    // What JSON would spell otherwise, such as 007 or +49, is text, and so goes out as typed.
    if (kind == VALUE_STRING || (kind == VALUE_NUMBER && number_scan(text) != text.len))
        read_text(site, text, slot, value);
    else
        yaml_node_value(site->node, site->source->load->arena, slot, &(Error){0});
}

void env_value_read(const Site *site, Slice name, Value *slot, EnvValue *value) {
    YamlNodeKind kind = site->node->kind;
    if (!site_expect(site, kind, "a value"))
        return;
    if (kind == NODE_SCALAR)
        read_scalar(site, slot, value);
    else if (kind == NODE_LIST)
        read_list(site, name, slot, value);
    else if (missing_value_of(site->node, value))
        read_missing(site, name, slot, value);
    else if (value->is_data || !secret_ref_is(site->node))
        read_map(site, name, slot, value);
    else if (value->context.stage == STAGE_ENV)
        read_secret_ref(site, name, slot, value);
    else
        compile_template(site, &value->context); // to say where secretRef belongs
}

// NULL for a type that takes any text.
static const char *how_to_write(ValueKind kind) {
    switch (kind) {
    case VALUE_NUMBER:
        return "one, such as 8080";
    case VALUE_BOOLEAN:
        return "true or false";
    case VALUE_LIST:
        return "one in JSON, such as [\"a\", \"b\"]";
    case VALUE_OBJECT:
        return "one in JSON, such as {\"a\": 1}";
    default:
        return NULL;
    }
}

static void override_typed(const Site *site, const Override *override, Value *slot) {
    Arena *arena = site->source->load->arena;
    ValueKind kind = slot->kind;
    Slice text = override->text;
    if (kind == VALUE_BOOLEAN && override->file && slice_is_caseless(text, "true"))
        text = SLICE("true");
    if (kind == VALUE_BOOLEAN && override->file && slice_is_caseless(text, "false"))
        text = SLICE("false");
    if (!json_parse(arena_copy(arena, text), arena, slot, &(Error){0}) || slot->kind != kind)
        site_error(site, "the plan's value is a %s, so %s must give %s",
                   kind == VALUE_OBJECT ? "map" : value_kind_name(kind),
                   override->file ? "this file" : "--env", how_to_write(kind));
}

static void override_secret(const Site *site, const Override *override, Value *slot,
                            EnvValue *value) {
    Load *load = site->source->load;
    if (override->text.len == 0 && !override->file)
        site_error(site, "this is a secret, and --env gives it an empty value");
    bool is_needed = override->file && !load->options->skip_secrets;
    set_secret(site, arena_copy(load->arena, override->text),
               is_needed ? "this is a secret, and it is empty" : NULL, slot, value);
}

// Whether a YAML file's value is read as if the plan had it, and not as text.
static bool stands_as_written(const YamlNode *node, ValueKind kind) {
    return node && (kind == VALUE_ABSENT || kind == VALUE_NIL || secret_ref_is(node) ||
                    (node->kind != NODE_SCALAR && yaml_node_type(node) == kind));
}

void env_value_override(const Site *site, const Override *override, Value *slot, EnvValue *value) {
    const Site place = override_site(override, site);
    value->holes.count = 0;
    value->replaces_secret = value->has_secret_ref;
    if (stands_as_written(override->node, slot->kind))
        env_value_read(&place, override->name, slot, value);
    else if (how_to_write(slot->kind))
        override_typed(&place, override, slot);
    else if (override->node && !site_text(&place, "text, as the plan's value is", &(Slice){0}))
        return;
    else if (value->replaces_secret)
        override_secret(&place, override, slot, value);
    else
        read_text(&place, override->text, slot, value);
    if (value->replaces_secret)
        secrecy_add_value(site->source->load, override->name, *slot, 1);
}
