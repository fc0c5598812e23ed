#include "plan/contract_plan.h"

#include "base/file.h"

// `site` is NULL for the command line.
static void report(Load *load, const Site *site, Slice shown, const Error *error) {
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

static const PlanContract *add_to_plan(Load *load, Contract *contract, uint64_t digest) {
    Plan *plan = load->plan;
    PlanContract *added = ARENA_NEW(load->arena, PlanContract);
    *added = (PlanContract){plan->contracts, contract,
                            plan->contracts ? plan->contracts->number + 1 : 0, digest};
    plan->contracts = added;
    plan->fingerprint = outline_hash(contract_outline(contract), plan->fingerprint);
    return added;
}

static const PlanContract *load_once(Load *load, const Site *site, Slice location, Slice shown) {
    Slice real = file_real_path(&load->scratch, location), key = real.len ? real : location;
    TableSlot *slot = table_find(&load->contracts, key);
    if (slot)
        return slot->constant;
    slot = table_add(&load->contracts, key);
    Error error = {0};
    uint64_t sum = 0;
    FileDigest digest;
    file_digest_start(&digest, &sum);
    Contract *contract =
        contract_load(location, shown, load->options->may_defer_contracts, load->arena, &error);
    file_digest_stop(&digest);
    if (contract)
        slot->constant = add_to_plan(load, contract, sum);
    else
        report(load, site, shown, &error);
    return slot->constant;
}

const PlanContract *contract_plan_read(Load *load, const Entry *own, Includes includes) {
    Arena *arena = &load->scratch;
    if (load->options->openapi)
        return load_once(load, NULL, slice_of(load->options->openapi),
                         slice_of(load->options->openapi));
    if (own->valid) {
        const Source *source = own->site.source;
        return load_once(load, &own->site, file_join(arena, source->directory, own->text),
                         file_join(arena, file_directory(source->path), own->text));
    }
    for (uint32_t i = includes.count; i-- > 0;)
        if (load->files.items[includes.items[i]].contract)
            return load->files.items[includes.items[i]].contract;
    return NULL;
}
