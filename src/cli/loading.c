#include "cli/loading.h"

#include "base/random.h"
#include "cli/console.h"
#include "plan/shard.h"

RunIdentity loading_identity(const char *given_id) {
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    RunIdentity identity = {.given_id = given_id, .origin.now = clock_wall()};
    uint32_t random[sizeof identity.drawn_id];
    random_fill(random, sizeof random);
    random_fill(identity.origin.seed, sizeof identity.origin.seed);
    for (size_t i = 0; i < COUNT_OF(random); i++)
        identity.drawn_id[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    return identity;
}

static bool split_overrides(const Arguments *env, Arena *arena, Fields *overrides,
                            Problems *problems) {
    Field *fields = ARENA_ARRAY(arena, Field, env->count);
    for (size_t i = 0; i < env->count; i++) {
        fields[i].value = slice_of(env->items[i]);
        fields[i].name = slice_split(&fields[i].value, '=');
        // The argument is not quoted back: it may be a secret that lost its name.
        if (!fields[i].value.data || fields[i].name.len == 0)
            return problems_refuse(problems, "--env takes NAME=VALUE");
    }
    *overrides = (Fields){fields, env->count};
    return true;
}

static bool parse_shard(const char *text, Shard *shard, Problems *problems) {
    if (!text)
        return true;
    Slice rest = slice_of(text), first = slice_split(&rest, '/');
    uint64_t index = 0, count = 0;
    if (!slice_to_unsigned(rest, SHARD_MAX_COUNT, &count) ||
        !slice_to_unsigned(first, count, &index) || index == 0)
        return problems_refuse(problems,
                               "--shard takes I/N, with I from 1 to N and N up to %d, not \"%s\"",
                               SHARD_MAX_COUNT, text);
    *shard = (Shard){(uint32_t)index, (uint32_t)count};
    return true;
}

static Words words_of(const Arguments *arguments) {
    return (Words){arguments->items, arguments->count};
}

static Plan *try_load(const Options *options, const RunIdentity *identity, LoadPurpose purpose,
                      Substitute substitute, Problems *problems) {
    Arena arena = {0};
    LoadOptions load = {
        .paths = options->operands.items,
        .path_count = options->operands.count,
        .folder = options->folder,
        .env_files = words_of(&options->env_files),
        .selection = {.globs = words_of(&options->only),
                      .tags = words_of(&options->tags),
                      .skipped_tags = words_of(&options->skipped_tags),
                      .failed = options->failed},
        .run_id = identity->given_id ? slice_of(identity->given_id)
                                     : (Slice){identity->drawn_id, sizeof identity->drawn_id},
        .run_id_is_given = identity->given_id != NULL,
        .origin = identity->origin,
        .substitute = substitute,
        .default_timeout = options->timeout,
        .openapi = options->openapi,
        .may_defer_contracts = purpose != LOAD_TO_CHECK && !options->watch,
        .strict = options->strict,
        .skip_secrets = purpose == LOAD_TO_CHECK,
    };
    Plan *plan = split_overrides(&options->env, &arena, &load.overrides, problems) &&
                         parse_shard(options->shard, &load.selection.shard, problems)
                     ? loader_load(&load, problems)
                     : NULL;
    arena_free(&arena);
    if (purpose != LOAD_TO_CHECK)
        memory_trim();
    return plan;
}

Plan *loading_try(const Options *options, const RunIdentity *identity, LoadPurpose purpose,
                  Problems *problems) {
    return try_load(options, identity, purpose, (Substitute){0}, problems);
}

Plan *loading_try_edited(const Options *options, const RunIdentity *identity, Substitute edited,
                         Problems *problems) {
    return try_load(options, identity, LOAD_TO_RUN, edited, problems);
}

void loading_print(const Problems *problems) {
    Buffer text = {0};
    problems_write(&text, problems);
    console_print_error(buffer_slice(&text));
    buffer_free(&text);
}

Plan *loading_load(const Options *options, LoadPurpose purpose) {
    Problems problems = {0};
    const RunIdentity identity = loading_identity(options->run_id);
    Plan *plan = loading_try(options, &identity, purpose, &problems);
    loading_print(&problems);
    problems_free(&problems);
    return plan;
}
