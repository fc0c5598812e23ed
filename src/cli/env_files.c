#include "cli/env_files.h"

#include "base/file.h"
#include "plan/load/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

typedef struct {
    VECTOR(EnvChoice) choices;
    Table seen; // real paths, of files and folders
    Arena *arena;
} Finding;

static const char *const file_names[] = {".env",       ".env.*",     "*.env",      "*.env.yaml",
                                         "*.env.yml",  "*.env.json", "env.*.yaml", "env.*.yml",
                                         "env.*.json", NULL};
static const char *const folder_names[] = {"env", "envs", "environments", NULL};
static const char *const names_in_such_folder[] = {"*.yaml", "*.yml", "*.json", NULL};
static const char *const never[] = {"*.example", "*.sample", "*.template", "*.sw?", "*~", NULL};

static bool is_among(const char *name, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool is_new(Finding *finding, Slice path) {
    Slice real = file_real_path(finding->arena, path);
    return real.len && !table_find(&finding->seen, real) && table_add(&finding->seen, real);
}

Slice env_files_name(Words files, Arena *arena) {
    Buffer name = {0};
    for (size_t i = 0; i < files.count; i++)
        buffer_format(&name, "%s%s", i ? ", " : "", files.items[i]);
    return buffer_finish(&name, arena);
}

static void add_choice(Finding *finding, Words files) {
    VECTOR_PUSH(&finding->choices, (EnvChoice){env_files_name(files, finding->arena), files});
}

static void search(Finding *finding, Slice folder, bool holds_only_envs) {
    Slice location = folder.len ? arena_copy(finding->arena, folder) : SLICE(".");
    struct dirent **entries = NULL;
    int count = is_new(finding, location) ? scandir(location.data, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        Slice path = file_join(finding->arena, folder, slice_of(name));
        bool is_env =
            is_among(name, file_names) || (holds_only_envs && is_among(name, names_in_such_folder));
        struct stat status;
        if (!holds_only_envs && is_among(name, folder_names) && folder_exists(path))
            search(finding, path, true);
        else if (is_env && !is_among(name, never) && stat(path.data, &status) == 0 &&
                 S_ISREG(status.st_mode) && is_new(finding, path))
            add_choice(finding, (Words){ARENA_COPY_ARRAY(finding->arena, &path.data, 1), 1});
        free(entries[i]);
    }
    free(entries);
}

EnvChoices env_files_find(Words operands, Words given, Arena *arena) {
    Finding finding = {.arena = arena};
    if (given.count)
        add_choice(&finding, given);
    if (given.count == 1)
        is_new(&finding, slice_of(given.items[0]));
    search(&finding, SLICE(""), false);
    for (size_t i = 0; i < operands.count; i++) {
        Slice path = slice_of(operands.items[i]);
        search(&finding, folder_exists(path) ? path : file_directory(path), false);
    }
    for (size_t i = 0; i < given.count; i++)
        search(&finding, file_directory(slice_of(given.items[i])), false);
    add_choice(&finding, (Words){0});
    EnvChoices found = {ARENA_COPY_ARRAY(arena, finding.choices.items, finding.choices.count),
                        finding.choices.count};
    VECTOR_FREE(&finding.choices);
    table_free(&finding.seen);
    return found;
}
