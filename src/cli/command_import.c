#include "base/file.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "import/import.h"

#include <sys/stat.h>

enum { LARGEST_INPUT = 512 << 20 };

static const ImportSource *find_source(const char *typed, Arena *arena) {
    Suggestion suggestion = {.typed = slice_of(typed)};
    for (const ImportSource *it = import_sources; it < import_sources + import_source_count; it++)
        if (slice_is_caseless(suggestion.typed, it->name))
            return it;
    Buffer names = {0};
    for (const ImportSource *it = import_sources; it < import_sources + import_source_count; it++) {
        suggestion_offer(&suggestion, slice_of(it->name));
        buffer_format(&names, "%s%s", names.len ? "|" : "", it->name);
    }
    console_complain("import reads %s, not \"%s\"%s", buffer_finish(&names, arena).data, typed,
                     suggestion_words(&suggestion, arena));
    return NULL;
}

static void summarise(const ImportPlan *plan, size_t todos) {
    for (size_t i = 0; i < plan->remarks.count; i++)
        console_complain("%.*s", SLICE_ARG(plan->remarks.items[i]));
    size_t count = plan->is_env_file ? plan->env.count : plan->tasks.count;
    console_complain("imported %zu %s%s, with %zu TODO%s", count,
                     plan->is_env_file ? "variable" : "task", count == 1 ? "" : "s", todos,
                     todos == 1 ? "" : "s");
}

// Empty unless the path leads to a file on a disk.
static Slice real_file(const char *path, Arena *arena) {
    Slice real = file_real_path(arena, slice_of(path));
    struct stat status;
    return stat(real.data, &status) == 0 && S_ISREG(status.st_mode) ? real : SLICE("");
}

static ImportInput input_of(Slice path, Slice bytes, Arena *arena) {
    bool is_file = !slice_is(path, "-") && real_file(path.data, arena).len;
    return (ImportInput){.path = is_file ? path : SLICE(""),
                         .bytes = bytes,
                         .destination = real_file("/dev/stdout", arena)};
}

static bool import_file(const ImportSource *source, Slice path, ImportPlan *plan) {
    bool is_piped = slice_is(path, "-");
    Buffer bytes = {0};
    ImportOutput output = {0};
    Error error = {0};
    bool is_read = is_piped ? file_read_input(LARGEST_INPUT, &bytes, &plan->arena, &error)
                            : file_read(path, LARGEST_INPUT, &bytes, &plan->arena, &error);
    ImportInput input = input_of(path, buffer_slice(&bytes), &plan->arena);
    bool imported = is_read && import_run(source, input, plan, &output, &error);
    if (imported) {
        console_print(buffer_slice(&output.yaml));
        summarise(plan, output.todo_count);
    } else {
        if (!error.file.len)
            error.file = is_piped ? SLICE("standard input") : path;
        console_complain_of(&error);
    }
    buffer_free(&output.yaml);
    buffer_free(&bytes);
    return imported;
}

int command_import(Options *options) {
    ImportPlan plan = {0};
    const ImportSource *source = find_source(options->operands.items[0], &plan.arena);
    bool imported = source && import_file(source, slice_of(options->operands.items[1]), &plan);
    import_plan_free(&plan);
    return imported ? EXIT_PASSED : EXIT_USAGE;
}
