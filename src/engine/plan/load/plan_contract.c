#include "plan/load/plan_contract.h"

#include "base/file.h"
#include "plan/format/format.h"
#include "plan/load/folder.h"
#include "plan/load/plan_file.h"
#include "value/document.h"

enum { OPENAPI_FILE, OPENAPI_KNOWN };

static const FormatKey openapi_keys[] = {
    [OPENAPI_FILE] = {KEY("file", SHAPE_TEXT, "The OpenAPI document."), .required = true},
    [OPENAPI_KNOWN] =
        {KEY("known", SHAPE_TEXT,
             "A YAML file of deviations that fail no step. --update-snapshots writes it."),
         .elsewhere = "ignore baseline deviations"},
};
SECTION(openapi, .title = "openapi");

// `site` is NULL for the command line.
static void report_contract(Load *load, const Site *site, Slice shown, const Error *error) {
    Arena *arena = &load->problems->arena;
    if (error->line) {
        load->fault_count++;
        problems_add(load->problems, (Problem){.file = arena_copy(arena, error->file),
                                               .line = error->line,
                                               .message = arena_copy(arena, error->message),
                                               .file_index = load->source_count++});
    } else if (site) {
        site_error(site, "cannot read %.*s: %.*s", SLICE_ARG(shown), SLICE_ARG(error->message));
    } else {
        problems_refuse(load->problems, "--openapi: cannot read %.*s: %.*s", SLICE_ARG(shown),
                        SLICE_ARG(error->message));
    }
}

static const PlanContract *add_contract(Load *load, Contract *contract, uint64_t digest) {
    Plan *plan = load->plan;
    PlanContract *added = ARENA_NEW(load->arena, PlanContract);
    *added = (PlanContract){plan->contracts, contract,
                            plan->contracts ? plan->contracts->number + 1 : 0, digest};
    plan->contracts = added;
    plan->fingerprint = outline_hash(contract_outline(contract), plan->fingerprint);
    return added;
}

// Each is named once for each operation that it breaks.
static void warn_of_faults(Load *load, const Contract *contract) {
    const ContractOutline *outline = contract_outline(contract);
    Arena *arena = &load->problems->arena;
    const uint32_t file_index = load->source_count++;
    Table seen = {0};
    for (uint32_t i = 0; i < outline->operation_count; i++) {
        for (uint32_t k = 0; k < outline->operations[i].response_count; k++) {
            const Error *fault = contract_fault(contract, i, k);
            if (!fault)
                continue;
            Slice message = arena_format(arena, "%.*s, in %.*s", SLICE_ARG(fault->message),
                                         SLICE_ARG(outline->operations[i].name));
            if (table_find(&seen, message))
                continue;
            table_add(&seen, message);
            load->fault_count += load->options->strict;
            problems_add(load->problems, (Problem){.file = arena_copy(arena, fault->file),
                                                   .line = fault->line,
                                                   .message = message,
                                                   .is_warning = !load->options->strict,
                                                   .file_index = file_index});
        }
    }
    table_free(&seen);
}

// The same for any way to a file, which need not exist.
static Slice identity_of(Slice path, Arena *arena) {
    Slice real = file_real_path(arena, path);
    if (real.len || !path.len)
        return real;
    real = file_real_path(arena, file_join(arena, file_directory(path), SLICE(".")));
    return real.len ? file_join(arena, real, file_name(path)) : path;
}

// Two contracts would each overwrite what the other found.
static bool claim_known(Load *load, const Site *site, Slice known) {
    for (const PlanContract *it = load->plan->contracts; it; it = it->previous) {
        const ContractOutline *other = contract_outline(it->contract);
        if (slice_equal(identity_of(other->known.location, &load->scratch),
                        identity_of(known, &load->scratch)))
            return site_error(site,
                              "%.*s already holds the deviations from %.*s; name another file",
                              SLICE_ARG(known), SLICE_ARG(other->path));
    }
    return !document_is_json(known) ||
           site_error(site, "known deviations are kept as YAML; name a .yaml file");
}

// `known` is empty where there is no such file.
static const PlanContract *load_contract(Load *load, const Site *site, Slice location, Slice shown,
                                         Slice known) {
    Arena *arena = &load->scratch;
    Slice key = arena_format(arena, "%.*s\n%.*s", SLICE_ARG(identity_of(location, arena)),
                             SLICE_ARG(known.len ? identity_of(known, arena) : SLICE("")));
    TableSlot *slot = table_find(&load->contracts, key);
    if (slot)
        return slot->constant;
    slot = table_add(&load->contracts, key);
    if (known.len && !claim_known(load, site, known))
        return NULL;
    Error error = {0};
    uint64_t sum = 0;
    FileDigest digest;
    file_digest_start(&digest, &sum);
    Contract *contract =
        contract_load(location, shown, load->options->may_defer_contracts, load->arena, &error);
    // The merged logs of all shards leave nothing out.
    Selection selection = load->options->selection;
    selection.shard = (Shard){1, 1};
    const KnownDeviations wanted = {.location = known,
                                    .updates = load->options->updates_snapshots,
                                    .is_partial = !selection_takes_all(&selection)};
    if (contract && known.len && !contract_read_known(contract, wanted, &error)) {
        contract = NULL;
        shown = known;
    }
    file_digest_stop(&digest);
    if (contract && !load->options->may_defer_contracts)
        warn_of_faults(load, contract);
    if (contract)
        slot->constant = add_contract(load, contract, sum);
    else
        report_contract(load, site, shown, &error);
    return slot->constant;
}

static const PlanContract *load_own(Load *load, const Entry *own) {
    Arena *arena = &load->scratch;
    const Source *source = own->site.source;
    Slice file = own->text, known = {0};
    if (own->site.node->kind == NODE_MAP) {
        Entries entries;
        if (!section_read(&own->site, &format_openapi, &entries) || !entries.at[OPENAPI_FILE].valid)
            return NULL;
        file = entries.at[OPENAPI_FILE].text;
        if (entries.at[OPENAPI_KNOWN].valid)
            known = file_join(arena, source->directory, entries.at[OPENAPI_KNOWN].text);
    }
    return load_contract(load, &own->site, file_join(arena, source->directory, file),
                         file_join(arena, file_directory(source->path), file), known);
}

const PlanContract *plan_contract_read(Load *load, const Entry *own, Includes includes) {
    const char *given = load->options->openapi;
    if (given)
        return load_contract(load, NULL, slice_of(given), slice_of(given), (Slice){0});
    if (own->valid)
        return load_own(load, own);
    for (uint32_t i = includes.count; i-- > 0;)
        if (load->files.items[includes.items[i]].contract)
            return load->files.items[includes.items[i]].contract;
    return NULL;
}

// A search for the plans that use a file of known deviations, and that the run has not loaded.
typedef struct {
    const Load *load;
    Slice known; // its identity
    Table seen;  // the real paths of the folders and files that were read
    Arena arena;
} Search;

static bool is_new(Search *search, Slice location) {
    Slice real = file_real_path(&search->arena, location);
    return real.len && !table_find_or_add(&search->seen, real)->index++;
}

// By its own key, or by that of a file which it includes.
static bool uses_known(Search *search, Slice location) {
    Arena *arena = &search->arena;
    const Slice directory = file_directory(location);
    Value root;
    if (!is_new(search, location) || !document_read(location, arena, &root, &(Error){0}))
        return false;
    Value own = value_at(root, format_plan.keys[PLAN_OPENAPI].name);
    Value known = value_at(own, openapi_keys[OPENAPI_KNOWN].name);
    if (own.kind)
        return known.kind == VALUE_STRING &&
               slice_equal(identity_of(file_join(arena, directory, value_text(known)), arena),
                           search->known);
    Value includes = value_at(root, format_plan.keys[PLAN_INCLUDE].name);
    includes = includes.kind == VALUE_LIST ? includes
                                           : value_list(ARENA_COPY_ARRAY(arena, &includes, 1), 1);
    for (const Value *it = includes.items; it < includes.items + includes.len; it++)
        if (it->kind == VALUE_STRING &&
            uses_known(search, file_join(arena, directory, value_text(*it))))
            return true;
    return false;
}

// Only text that has the words is parsed, since other YAML may be large. A plan that is being
// edited may not parse, and counts if it names the file.
static bool is_left_out(Search *search, Slice location) {
    Arena *arena = &search->arena;
    Buffer bytes = {0};
    Slice text = {0};
    bool is_user = !table_find(&search->load->plans_by_path, file_real_path(arena, location)) &&
                   file_read(location, FILE_MAX_SIZE, &bytes, arena, &(Error){0}) &&
                   saved_text_decode(buffer_slice(&bytes), arena, &text, &(Error){0}) &&
                   slice_contains(text, slice_of(format_plan.keys[PLAN_TASKS].name));
    const bool names_it = is_user && slice_contains(text, file_name(search->known));
    is_user &= names_it || slice_contains(text, slice_of(format_plan.keys[PLAN_INCLUDE].name));
    buffer_free(&bytes);
    Value root;
    if (!is_user || !document_read(location, arena, &root, &(Error){0}))
        return names_it;
    return value_at(root, format_plan.keys[PLAN_TASKS].name).kind && uses_known(search, location);
}

static bool leaves_out_user(const Load *load, const KnownDeviations *known) {
    Search search = {.load = load};
    Arena *arena = &search.arena;
    search.known = identity_of(known->location, arena);
    // What is only searched is no input of the run.
    FileObserver *observer = file_observe(NULL);
    InputLog ignored = {0};
    bool is_found = false;
    for (uint32_t i = 0; !is_found && i <= known->folder_count; i++) {
        Slice folder = file_join(arena, file_directory(known->location),
                                 i ? known->folders[i - 1] : SLICE("."));
        FolderEntries entries =
            is_new(&search, folder) ? folder_list(folder, &ignored, arena) : (FolderEntries){0};
        for (size_t k = 0; !is_found && k < entries.count; k++)
            is_found = is_left_out(&search, file_join(arena, folder, entries.items[k].path));
    }
    inputs_stop(&ignored, arena);
    file_observe(observer);
    table_free(&search.seen);
    arena_free(arena);
    return is_found;
}

static void add_folder(KnownDeviations *known, Slice folder, Arena *arena) {
    for (uint32_t i = 0; i < known->folder_count; i++)
        if (slice_equal(known->folders[i], folder))
            return;
    Slice *folders = ARENA_ARRAY(arena, Slice, known->folder_count + 1);
    for (uint32_t i = 0; i < known->folder_count; i++)
        folders[i] = known->folders[i];
    folders[known->folder_count++] = arena_copy(arena, folder);
    known->folders = folders;
}

void plan_contract_find_users(Load *load) {
    for (size_t i = 0; i < load->files.count; i++) {
        const PlanFile *file = &load->files.items[i];
        KnownDeviations *known = file->contract ? contract_known(file->contract->contract) : NULL;
        if (!known || !known->location.len)
            continue;
        Slice way = file_way_between(&load->scratch, known->location, file->location);
        if (slice_starts_with(way, SLICE("../")))
            add_folder(known, way, load->arena);
    }
    for (const PlanContract *it = load->plan->contracts; it; it = it->previous) {
        KnownDeviations *known = contract_known(it->contract);
        if (known->count && !known->is_partial)
            known->is_partial = leaves_out_user(load, known);
    }
}
