#include "plan/plan_set.h"

#include "plan/folder.h"
#include "plan/plan_file.h"
#include "plan/source.h"

typedef struct {
    Slice path, location;
    const Site *named_at; // the entry of `include`, if that is what names it
    bool is_in_folder;
} Mention;

static Slice real_path(Slice location, Arena *arena) {
    Slice real = file_real_path(arena, location);
    return real.len ? real : arena_copy(arena, location);
}

static bool is_step_up(Slice path) {
    return slice_is(file_name(path), "..");
}

// Without "./" and "folder/../".
static Slice shortened(Slice path, Arena *arena) {
    Slice result = slice_take(path, slice_starts_with(path, SLICE("/")));
    for (Slice rest = path; rest.data;) {
        Slice part = slice_split(&rest, '/');
        if (is_step_up(part) && file_name(result).len && !is_step_up(result))
            result = file_directory(result);
        else if (part.len && !slice_is(part, "."))
            result = file_join(arena, result, part);
    }
    return arena_copy(arena, result);
}

// Behind a symbolic link, the shorter path may lead elsewhere.
static void shorten(Mention *mention, Slice real, Arena *arena) {
    if (!slice_contains(mention->location, SLICE("./")))
        return;
    Slice location = shortened(mention->location, arena);
    if (!slice_equal(real_path(location, arena), real))
        return;
    mention->location = location;
    mention->path = shortened(mention->path, arena);
}

static bool read_tree(Source *source, const Site *named_at) {
    Error error = {0};
    if (source_read(source, &error))
        return source_parse(source);
    if (named_at)
        return site_error(named_at, "cannot read \"%.*s\": %.*s", SLICE_ARG(source->path),
                          SLICE_ARG(error.message));
    return site_error(&(Site){.source = source}, "cannot read the plan: %.*s",
                      SLICE_ARG(error.message));
}

static Source *find_or_read(Load *load, Mention mention) {
    Slice real = real_path(mention.location, &load->scratch);
    const TableSlot *known = table_find(&load->plans_by_path, real);
    if (known)
        return known->pointer;
    if (mention.named_at || mention.is_in_folder)
        shorten(&mention, real, &load->scratch);
    Source *source = source_new(load, mention.path, mention.location);
    bool has_tree = read_tree(source, mention.named_at);
    if (!has_tree || (mention.is_in_folder && !folder_is_plan(&source->document.root))) {
        load->uses_unsure |= !has_tree;
        if (!has_tree)
            table_add(&load->plans_by_path, real);
        source_free(source);
        return NULL;
    }
    table_add(&load->plans_by_path, real)->pointer = source;
    source->includer = mention.named_at ? mention.named_at->source : NULL;
    source->is_open = true;
    plan_file_read(source);
    source->is_open = false;
    return source;
}

static void report_folder(Load *load, Slice path, const char *message) {
    Source *folder = source_new(load, path, path);
    site_error(&(Site){.source = folder}, "%s", message);
    load->uses_unsure = true;
    source_free(folder);
}

static void add_folder(Load *load, Slice path, Slice location) {
    FolderEntries entries = folder_list(location, &load->inputs, &load->scratch);
    size_t faults = load->fault_count;
    bool has_plan = false;
    for (const FolderEntry *it = entries.items; it < entries.items + entries.count; it++) {
        Mention mention = {.path = file_join(&load->scratch, path, it->path),
                           .location = file_join(&load->scratch, location, it->path),
                           .is_in_folder = true};
        if (it->fault)
            report_folder(load, mention.path, it->fault);
        else
            has_plan |= find_or_read(load, mention) != NULL;
    }
    if (!has_plan && load->fault_count == faults)
        report_folder(load, path,
                      "no .yaml or .yml file in this folder has the key \"tasks\", and no .json "
                      "file is a plan");
}

void plan_set_add_operand(Load *load, Slice path) {
    Slice location = file_join(&load->scratch, load->options->folder, path);
    if (folder_exists(location)) {
        add_folder(load, path, location);
        return;
    }
    Source *source = find_or_read(load, (Mention){.path = path, .location = location});
    if (source)
        plan_file_require_tasks(source);
}

Source *plan_set_include(const Site *site, Slice written) {
    const Source *source = site->source;
    Arena *scratch = &source->load->scratch;
    return find_or_read(source->load,
                        (Mention){.path = file_join(scratch, file_directory(source->path), written),
                                  .location = file_join(scratch, source->directory, written),
                                  .named_at = site});
}
