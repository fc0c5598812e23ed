#include "plan/load/plan_contract.h"

#include "base/file.h"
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

// Two contracts would each overwrite what the other found.
static bool claim_known(Load *load, const Site *site, Slice known) {
    for (const PlanContract *it = load->plan->contracts; it; it = it->previous) {
        const ContractOutline *other = contract_outline(it->contract);
        if (slice_equal(other->known.location, known))
            return site_error(site,
                              "%.*s already holds the deviations from %.*s; name another file",
                              SLICE_ARG(known), SLICE_ARG(other->path));
    }
    return !document_is_json(known) ||
           site_error(site, "known deviations are kept as YAML; name a .yaml file");
}

// The same for any way to a file, which need not exist.
static Slice identity_of(Slice path, Arena *arena) {
    Slice real = file_real_path(arena, path);
    if (real.len || !path.len)
        return real;
    real = file_real_path(arena, file_join(arena, file_directory(path), SLICE(".")));
    return real.len ? file_join(arena, real, file_name(path)) : path;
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
                                    .is_selected = !selection_takes_all(&selection)};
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
