#include "tui/theme.h"

#include "base/error.h"
#include "base/file.h"
#include "value/yaml_node.h"

#include <dirent.h>
#include <unistd.h>

typedef VECTOR(Slice) Names;

static void list_names(const ThemeFolders *folders, Arena *arena, Names *names) {
    for (size_t i = 0; i < COUNT_OF(folders->folders); i++) {
        DIR *folder = opendir(arena_copy(arena, folders->folders[i]).data);
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            Slice name = slice_of(entry->d_name);
            if (slice_ends_with(name, SLICE(".yaml")) && name.data[0] != '.')
                VECTOR_PUSH(names, arena_copy(arena, slice_take(name, name.len - strlen(".yaml"))));
        }
        if (folder)
            closedir(folder);
    }
}

Slice theme_next_name(const ThemeFolders *folders, Slice name, Arena *arena) {
    Names names = {0};
    list_names(folders, arena, &names);
    Slice first = {0}, next = {0};
    for (const Slice *known = names.items; known < names.items + names.count; known++) {
        if (!first.data || slice_compare(*known, first) < 0)
            first = *known;
        if (slice_compare(*known, name) > 0 && (!next.data || slice_compare(*known, next) < 0))
            next = *known;
    }
    VECTOR_FREE(&names);
    return next.data ? next : first;
}

static bool fail_unknown(const ThemeFolders *folders, Slice name, Arena *arena, Error *error) {
    Buffer known = {0};
    for (Slice last = {0}, next;
         slice_compare(next = theme_next_name(folders, last, arena), last) > 0; last = next)
        buffer_format(&known, "%s%.*s", last.len ? ", " : "; there are ", SLICE_ARG(next));
    return error_set(error, arena, "no theme is named \"%.*s\"%s", SLICE_ARG(name),
                     buffer_finish(&known, arena).data);
}

// Empty where no folder has it.
static Slice find_path(const ThemeFolders *folders, Slice name, Arena *arena) {
    if (slice_contains(name, SLICE("/")) || file_is_yaml(name))
        return name;
    for (size_t i = 0; i < COUNT_OF(folders->folders); i++) {
        Slice path =
            arena_format(arena, "%.*s/%.*s.yaml", SLICE_ARG(folders->folders[i]), SLICE_ARG(name));
        if (folders->folders[i].len && access(path.data, F_OK) == 0)
            return path;
    }
    return (Slice){0};
}

bool theme_exists(const ThemeFolders *folders, Slice name, Arena *arena) {
    return find_path(folders, name, arena).len > 0;
}

static bool read_role(const YamlPair *pair, Arena *arena, Theme *theme, Error *error) {
    Suggestion suggestion = {.typed = pair->key.kind == NODE_SCALAR ? yaml_node_text(&pair->key)
                                                                    : SLICE("")};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        suggestion_offer(&suggestion, slice_of(role_name(role)));
        if (!slice_is(suggestion.typed, role_name(role)))
            continue;
        if (pair->value.kind != NODE_SCALAR || pair->value.len == 0)
            return error_set(error, arena,
                             "%s needs a look such as bold red; quote one that holds a #, "
                             "as in \"#ff8700\"",
                             role_name(role));
        return look_parse(yaml_node_text(&pair->value), &theme->looks[role], arena, error);
    }
    return error_set(error, arena, "unknown role \"%.*s\"%s", SLICE_ARG(suggestion.typed),
                     suggestion_words(&suggestion, arena));
}

static bool read_roles(const YamlDocument *document, Arena *arena, Theme *theme, Error *error) {
    if (document->faults.count) {
        *error = document->faults.items[0];
        return false;
    }
    const YamlNode *root = &document->root;
    if (root->kind != NODE_MAP) {
        error_set(error, arena, "a theme maps roles to looks, as in `failed: bold red`");
        error->line = root->line;
        return false;
    }
    for (const YamlPair *pair = root->pairs; pair < root->pairs + root->len; pair++) {
        if (!read_role(pair, arena, theme, error)) {
            error->line = pair->key.line;
            return false;
        }
    }
    return true;
}

static bool read_theme(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme,
                       Error *error) {
    Slice path = find_path(folders, name, arena);
    if (path.len == 0)
        return fail_unknown(folders, name, arena, error);
    Buffer bytes = {0};
    YamlDocument document = {0};
    bool read = file_read(path, FILE_MAX_SIZE, &bytes, arena, error) &&
                yaml_node_parse(buffer_slice(&bytes), arena, &document, error) &&
                read_roles(&document, arena, theme, error);
    if (!read)
        error->file = path;
    VECTOR_FREE(&document.faults);
    buffer_free(&bytes);
    return read;
}

bool theme_load(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme, Error *error) {
    *theme = (Theme){.name = name};
    const ThemeFolders installed = {{SLICE(""), folders->folders[1]}};
    if (theme_exists(&installed, SLICE("default"), arena) &&
        !read_theme(&installed, SLICE("default"), arena, theme, error))
        return false;
    return read_theme(folders, name, arena, theme, error);
}
