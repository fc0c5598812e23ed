#include "openapi/deviations.h"

#include "base/file.h"
#include "base/vector.h"
#include "value/document.h"
#include "value/json.h"
#include "value/path.h"

#include <errno.h>
#include <unistd.h>

#define SEPARATOR ": "
#define FOLDERS_KEY "plans"

Slice deviation_name(Slice operation, int status, Slice path, const char *keyword, Arena *arena) {
    return arena_format(arena, "%.*s %d" SEPARATOR "%.*s (%s)", SLICE_ARG(operation), status,
                        SLICE_ARG(path), keyword);
}

Slice deviation_response(Slice name) {
    return slice_take(name, slice_find(name, SLICE(SEPARATOR)));
}

static bool is_entry(Value entry) {
    return entry.kind == VALUE_STRING && slice_contains(value_text(entry), SLICE(" (")) &&
           slice_ends_with(value_text(entry), SLICE(")"));
}

static bool is_group(Member group) {
    if (slice_is(group.key, FOLDERS_KEY)) {
        bool is_sound = group.value.kind == VALUE_LIST;
        for (size_t i = 0; is_sound && i < group.value.len; i++)
            is_sound = group.value.items[i].kind == VALUE_STRING;
        return is_sound;
    }
    Slice status = slice_skip(group.key, group.key.len - strlen(" 200"));
    bool is_sound = (group.value.kind == VALUE_LIST || group.value.kind == VALUE_NIL) &&
                    slice_starts_with(status, SLICE(" ")) &&
                    slice_to_unsigned(slice_skip(status, 1), UINT16_MAX, &(uint64_t){0});
    for (size_t i = 0; is_sound && i < value_child_count(group.value); i++)
        is_sound = is_entry(group.value.items[i]);
    return is_sound;
}

static bool refuse(Slice location, Slice key, Arena *arena, Error *error) {
    Buffer pointer = {0};
    path_write_pointer(&pointer, key.data ? &(Path){.key = key} : NULL);
    error_set(error, arena,
              "known deviations are listed by operation and status, as in \"GET /users/{id} 200\": "
              "[\"body.email (format)\"]; --update-snapshots writes them where there is no file");
    error->file = location;
    error->line = document_line(location, buffer_finish(&pointer, arena));
    return false;
}

bool deviations_read(KnownDeviations *known, Table *names, Arena *arena, Error *error) {
    Value root;
    // It is read even if it is missing, so that --watch sees it appear.
    if (!document_read(known->location, arena, &root, error))
        return access(known->location.data, F_OK) != 0 && errno == ENOENT;
    if (root.kind != VALUE_OBJECT && root.kind != VALUE_NIL)
        return refuse(known->location, (Slice){0}, arena, error);
    for (size_t i = 0; i < value_child_count(root); i++)
        if (!is_group(root.members[i]))
            return refuse(known->location, root.members[i].key, arena, error);
    const Value listed = value_at(root, FOLDERS_KEY);
    known->folder_count = (uint32_t)value_child_count(listed);
    Slice *folders = ARENA_ARRAY(arena, Slice, known->folder_count);
    for (uint32_t i = 0; i < known->folder_count; i++)
        folders[i] = value_text(listed.items[i]);
    known->folders = folders;
    VECTOR(Slice) list = {0};
    for (size_t i = 0; i < value_child_count(root); i++) {
        const Member group = root.members[i];
        if (slice_is(group.key, FOLDERS_KEY))
            continue;
        for (size_t k = 0; k < value_child_count(group.value); k++) {
            Slice name = arena_format(arena, "%.*s" SEPARATOR "%.*s", SLICE_ARG(group.key),
                                      SLICE_ARG(value_text(group.value.items[k])));
            if (table_find(names, name))
                continue;
            table_add(names, name);
            VECTOR_PUSH(&list, name);
        }
    }
    known->names = ARENA_COPY_ARRAY(arena, list.items, list.count);
    known->count = (uint32_t)list.count;
    VECTOR_FREE(&list);
    return true;
}

static int compare_names(const void *left, const void *right) {
    return slice_compare(*(const Slice *)left, *(const Slice *)right);
}

static void write_item(Buffer *out, Slice text) {
    buffer_append_text(out, "  - ");
    json_write_string(out, text);
    buffer_append_text(out, "\n");
}

void deviations_write(Buffer *out, Slice *folders, size_t folder_count, Slice *names,
                      size_t count) {
    if (count)
        qsort(names, count, sizeof *names, compare_names);
    buffer_append_text(out, "# Where the server is known to depart from its OpenAPI document.\n");
    if (folder_count) {
        qsort(folders, folder_count, sizeof *folders, compare_names);
        buffer_append_text(out, FOLDERS_KEY ": # other folders with plans that use this file\n");
    }
    for (size_t i = 0; i < folder_count; i++)
        write_item(out, folders[i]);
    for (size_t i = 0; i < count; i++) {
        if (i && slice_equal(names[i], names[i - 1]))
            continue;
        Slice response = deviation_response(names[i]);
        if (!i || !slice_equal(response, deviation_response(names[i - 1]))) {
            json_write_string(out, response);
            buffer_append_text(out, ":\n");
        }
        write_item(out, slice_skip(names[i], response.len + strlen(SEPARATOR)));
    }
}
