#include "base/file.h"
#include "cli/appearance.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/fixture_process.h"
#include "cli/installation.h"

#include <dirent.h>

static const char showpiece[] = "shop";

static Slice without_extension(Slice name) {
    return slice_ends_with(name, SLICE(".yaml")) ? slice_take(name, name.len - 5) : name;
}

static int is_plan(const struct dirent *entry) {
    return slice_ends_with(slice_of(entry->d_name), SLICE(".yaml"));
}

static bool list_examples(Slice folder, Arena *arena, Arguments *names) {
    struct dirent **entries = NULL;
    int count = scandir(folder.data, &entries, is_plan, alphasort);
    for (int i = 0; i < count; i++) {
        VECTOR_PUSH(names, arena_copy(arena, without_extension(slice_of(entries[i]->d_name))).data);
        free(entries[i]);
    }
    free(entries);
    if (count <= 0)
        console_complain("there are no examples in %s", folder.data);
    return count > 0;
}

static bool is_meant_to_pass(const char *name) {
    return !slice_starts_with(slice_of(name), SLICE("fail-")) && strcmp(name, "load-errors") != 0 &&
           strcmp(name, showpiece) != 0;
}

static const char *find_example(const Arguments *names, const char *typed, Arena *arena) {
    for (size_t i = 0; i < names->count; i++)
        if (slice_is(without_extension(file_name(slice_of(typed))), names->items[i]))
            return names->items[i];
    Buffer known = {0};
    for (size_t i = 0; i < names->count; i++)
        buffer_format(&known, "%s%s", i ? ", " : "", names->items[i]);
    console_complain("no example is named \"%s\"; there are %s", typed,
                     buffer_finish(&known, arena).data);
    return NULL;
}

// Replaces the operands with the files of the examples that they name. With none, the explorer gets
// the showpiece, and the text output all that pass.
static bool choose_examples(Options *options, Arena *arena) {
    Arguments *operands = &options->operands, names = {0};
    options->folder = installation_path("share/vero/examples", arena);
    bool chosen = list_examples(options->folder, arena, &names);
    if (operands->count == 0 && appearance_explores(options))
        VECTOR_PUSH(operands, showpiece);
    if (operands->count == 0)
        for (size_t i = 0; i < names.count; i++)
            if (is_meant_to_pass(names.items[i]))
                VECTOR_PUSH(operands, names.items[i]);
    for (size_t i = 0; chosen && i < operands->count; i++) {
        const char *name = find_example(&names, operands->items[i], arena);
        chosen = name != NULL;
        if (chosen)
            operands->items[i] = arena_format(arena, "%s.yaml", name).data;
    }
    VECTOR_FREE(&names);
    return chosen;
}

static int run_with_fixture(Options *options, Arena *arena) {
    FixtureProcess fixture;
    Error error;
    if (!fixture_process_start(&fixture, arena, &error)) {
        console_complain_of(&error);
        return EXIT_OWN_FAULT;
    }
    // First, so that the user's own --env wins.
    Arguments env = {0};
    VECTOR_PUSH(&env, arena_format(arena, "baseUrl=%s", fixture.url.data).data);
    for (size_t i = 0; i < options->env.count; i++)
        VECTOR_PUSH(&env, options->env.items[i]);
    VECTOR_FREE(&options->env);
    options->env = env;
    int status = command_run(options);
    fixture_process_stop(&fixture);
    return status;
}

int command_demo(Options *options) {
    Arena arena = {0};
    int status = choose_examples(options, &arena) ? run_with_fixture(options, &arena) : EXIT_USAGE;
    arena_free(&arena);
    return status;
}
