#include "plan/load/snapshots.h"

#include "base/text.h"
#include "plan/format/section.h"
#include "plan/load/step_list.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

// Not .json, which a run of the folder would read in search of plans.
#define EXTENSION ".snap"

// The names of a task, a call and a step then fit the 255 bytes of a file's.
enum { LONGEST_NAME = 70 };

enum { SNAPSHOT_IGNORE };

static const FormatKey snapshot_keys[] = {
    [SNAPSHOT_IGNORE] = {KEY("ignore", SHAPE_NAMES,
                             "Keys or paths whose values may vary, such as *_at or items[*].etag."),
                         .elsewhere = "exclude redact"},
};
SECTION(snapshot, .title = "snapshot");

static void read_ignored(const Site *list, SnapshotRule *rule) {
    Arena *arena = list->source->load->arena;
    PathPattern *patterns = ARENA_ARRAY(arena, PathPattern, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        const Site item = site_at(list, i);
        Slice text = {0};
        if (!site_literal(&item, "a key or a path", &text))
            continue;
        if (path_pattern_parse(text, arena, &patterns[rule->ignored_count]))
            rule->ignored_count++;
        else
            site_error(&item,
                       "\"%.*s\" is neither a key nor a path; write id, \"*_at\", "
                       "\"items[*].etag\" or 'body[\"a key\"]'",
                       SLICE_ARG(text));
    }
    rule->ignored = patterns;
}

void snapshots_read_rule(const Site *site, Step *step) {
    const NameSet content = step_kind_answers(step->kind)->names & names_with(FIELD_IS_JSON);
    if (site->source->load->frame->is_in_undo)
        site_error(site, "a step of an undo takes no snapshot; use assert");
    else if (!content)
        site_error(site, "this %s step has no body to compare; remove this key",
                   step->kind->key->name);
    else if (site->source->load->frame->is_in_undo)
        site_error(site, "an undo takes no snapshot; assert its status here, and compare the "
                         "response in a step of a task");
    else if (step_mode_repeats(step->mode))
        site_error(site, "a snapshot holds one response, and this step repeats; use each in place "
                         "of repeat, for a snapshot of every row");
    SnapshotRule *rule = ARENA_NEW(site->source->load->arena, SnapshotRule);
    rule->line = site->line;
    Entries entries;
    if (site->node->kind == NODE_MAP && section_read(site, &format_snapshot, &entries) &&
        entries.at[SNAPSHOT_IGNORE].valid)
        read_ignored(&entries.at[SNAPSHOT_IGNORE].site, rule);
    plan_step_draft(step)->snapshot = rule;
    plan_step_draft(step)->response_fields |= content;
}

// Only .yaml is dropped, so that a.yaml, a.yml and a.json have a folder each.
static Slice folder_of(Slice plan, Arena *arena) {
    Slice name = file_name(plan), rest = name;
    const Slice stem = slice_split(&rest, '.');
    if (stem.len && slice_is(rest, "yaml"))
        name = stem;
    return file_join(arena, file_directory(plan),
                     arena_format(arena, "snapshots/%.*s", SLICE_ARG(name)));
}

// Its letters, digits and underscores, with a dash for whatever stands between them.
static void write_words(Buffer *out, Slice name) {
    name = text_cut(name, LONGEST_NAME);
    bool has_word = false, has_gap = false;
    while (name.len) {
        const TextCharacter character = text_first_character(name, (char[TEXT_MAX_ESCAPE]){0});
        if (ascii_is_alnum(name.data[0]) || name.data[0] == '_' ||
            (character.size > 1 && !character.escape_len)) {
            buffer_append_text(out, has_word && has_gap ? "-" : "");
            buffer_append(out, slice_take(name, character.size));
            has_word = true;
            has_gap = false;
        } else {
            has_gap = true;
        }
        name = slice_skip(name, character.size);
    }
    buffer_append_text(out, has_word ? "" : "_");
}

typedef struct {
    Table uses;  // of each path before its number, in lower case, as some file systems see it
    Table files; // those that steps use
    Buffer path;
    Arena *arena;
} Naming;

static Slice name_file(Naming *naming, Slice folder, const Task *task, const Step *step) {
    Buffer *path = &naming->path;
    buffer_clear(path);
    buffer_append(path, folder);
    buffer_append_byte(path, '/');
    write_words(path, plan_is_row(task) ? task->details->rows->name : task->name);
    if (plan_is_row(task)) {
        buffer_append_byte(path, '@');
        buffer_append_unsigned(path, task->row + 1);
    }
    const Step *call = step;
    while (call->caller)
        call = &task->steps[call->caller - 1];
    if (call != step && call->name.len) {
        buffer_append_byte(path, '.');
        write_words(path, call->name);
    }
    if (step->name.len) {
        buffer_append_byte(path, '.');
        write_words(path, step->name);
    }
    const Slice key = text_lower(buffer_slice(path), &naming->uses.arena);
    const size_t number = ++table_find_or_add(&naming->uses, key)->index;
    if (number > 1) {
        buffer_append_byte(path, '+');
        buffer_append_unsigned(path, number);
    }
    buffer_append_text(path, EXTENSION);
    const Slice location = arena_copy(naming->arena, buffer_slice(path));
    table_add(&naming->files, location);
    return location;
}

static int compare_paths(const void *a, const void *b) {
    return slice_compare(*(const Slice *)a, *(const Slice *)b);
}

typedef VECTOR(Slice) Paths;

static void list_unused(const Naming *naming, Slice folder, Arena *arena, Paths *unused) {
    DIR *listing = opendir(folder.data);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const Arena mark = *arena;
        const Slice path = file_join(arena, folder, slice_of(entry->d_name));
        if (slice_ends_with(path, SLICE(EXTENSION)) && !table_find(&naming->files, path))
            VECTOR_PUSH(unused, path);
        else
            arena_rewind(arena, mark);
    }
    if (listing)
        closedir(listing);
}

// The plans beside this one may be no part of the run, so only a plan that is gone counts.
static void list_abandoned(const Naming *naming, Slice directory, Arena *arena, Paths *unused) {
    const Slice root = file_join(arena, directory, SLICE("snapshots"));
    DIR *listing = opendir(root.data);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const Slice name = slice_of(entry->d_name), plan = file_join(arena, directory, name);
        const bool is_stem = !slice_contains(name, SLICE("."));
        if ((!is_stem || access(arena_format(arena, "%s.yaml", plan.data).data, F_OK) != 0) &&
            access(plan.data, F_OK) != 0)
            list_unused(naming, file_join(arena, root, name), arena, unused);
    }
    if (listing)
        closedir(listing);
}

static void warn_of_unused(Load *load, const Naming *naming, const Slice *folders, Arena *arena) {
    Paths unused = {0};
    Table directories = {0};
    for (size_t i = 0; i < load->files.count; i++) {
        const Slice directory = file_directory(load->files.items[i].location);
        list_unused(naming, folders[i], arena, &unused);
        if (table_find_or_add(&directories, directory)->index++ == 0)
            list_abandoned(naming, directory, arena, &unused);
    }
    table_free(&directories);
    if (unused.count)
        qsort(unused.items, unused.count, sizeof *unused.items, compare_paths);
    for (size_t i = 0; i < unused.count; i++)
        problems_add(load->problems,
                     (Problem){.file = arena_copy(&load->problems->arena, unused.items[i]),
                               .file_index = load->source_count + (uint32_t)i,
                               .message = SLICE("no step uses this snapshot; delete it"),
                               .is_warning = !load->options->strict});
    VECTOR_FREE(&unused);
}

void snapshots_name_files(Load *load) {
    if (load->problems->error_count)
        return;
    Arena scratch = {0};
    Naming naming = {.arena = load->arena};
    Slice *folders = ARENA_ARRAY(&scratch, Slice, load->files.count);
    for (size_t i = 0; i < load->files.count; i++)
        folders[i] = folder_of(load->files.items[i].location, &scratch);
    for (uint32_t index = 0; index < load->plan->task_count; index++) {
        // The plan is not published yet.
        Task *task = (Task *)&load->plan->tasks[index];
        for (uint32_t i = 0; i < task->step_count; i++) {
            if (!task->steps[i].details->snapshot)
                continue;
            if (!task->details->snapshots)
                plan_task_unshare(task, load->arena)->snapshots =
                    ARENA_ARRAY(load->arena, SnapshotFile, task->step_count);
            task->details->snapshots[i].location =
                name_file(&naming, folders[task->file], task, &task->steps[i]);
        }
    }
    warn_of_unused(load, &naming, folders, &scratch);
    table_free(&naming.uses);
    table_free(&naming.files);
    buffer_free(&naming.path);
    arena_free(&scratch);
}

static void read_file(Load *load, SnapshotFile *file, Buffer *bytes) {
    Error error = {0};
    buffer_clear(bytes);
    if (file_read(file->location, BUFFER_DEFAULT_CEILING - 1, bytes, &load->scratch, &error)) {
        file->bytes = arena_copy(load->arena, buffer_slice(bytes));
    } else {
        file->fault = arena_copy(load->arena, error.message).data;
        file->is_missing = access(file->location.data, F_OK) != 0 && errno == ENOENT;
    }
}

void snapshots_read_files(Load *load) {
    if (load->problems->error_count || load->options->skip_secrets)
        return;
    // Only a run that stays open has a use for so many inputs.
    FileObserver *observer = file_observe(NULL);
    file_observe(load->options->takes_fingerprints ? observer : NULL);
    Buffer bytes = {0};
    const Plan *plan = load->plan;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        for (uint32_t i = 0; task->details->snapshots && i < task->step_count; i++)
            if (task->steps[i].details->snapshot)
                read_file(load, &task->details->snapshots[i], &bytes);
    buffer_free(&bytes);
    file_observe(observer);
}
