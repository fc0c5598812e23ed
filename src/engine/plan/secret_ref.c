#include "plan/secret_ref.h"

#include "base/file.h"
#include "plan/override.h"
#include "plan/section.h"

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
    if (load->options->skip_secrets || (!set && load->overrides_unsure))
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
    return arena_copy(load->arena, slice_of(secret ? secret : ""));
}

static Slice without_last_newline(Slice text) {
    if (slice_ends_with(text, SLICE("\r\n")))
        return slice_take(text, text.len - 2);
    return slice_take(text, text.len - slice_ends_with(text, SLICE("\n")));
}

static Slice read_file(const Site *map, const char **fault) {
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
        secret = arena_copy(source->load->arena, without_last_newline(secret));
    *fault = arena_format(&source->arena, "cannot read a secret from \"%.*s\": %.*s",
                          SLICE_ARG(path), SLICE_ARG(error.message))
                 .data;
    buffer_free(&bytes);
    return secret;
}

Slice secret_ref_read(const Site *map, Slice name, const char **fault) {
    Entries entries;
    section_read(map, &format_secret_ref, &entries);
    const Entry *entry = &entries.at[SECRET_REF_NAME];
    *fault = NULL;
    if (!entry->valid)
        return SLICE("");
    return entry->site.node->kind == NODE_MAP ? read_file(&entry->site, fault)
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
