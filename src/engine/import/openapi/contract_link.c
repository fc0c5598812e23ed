#include "import/openapi/contract_link.h"

#include "base/file.h"
#include "openapi/contract.h"

#include <stdlib.h>

// Real, and with one slash at its end.
static Slice folder_of(Slice path, Arena *arena) {
    char *real = realpath(file_join(arena, file_directory(path), SLICE(".")).data, NULL);
    Slice folder = arena_format(arena, "%s/", real && strcmp(real, "/") != 0 ? real : "");
    free(real);
    return folder;
}

static Slice seen_from_plan(const ImportInput *input, Arena *arena) {
    if (!input->destination.len || slice_starts_with(input->path, SLICE("/")))
        return input->path;
    Slice from = folder_of(input->destination, arena), to = folder_of(input->path, arena);
    size_t shared = 0;
    for (size_t i = 0; i < from.len && i < to.len && from.data[i] == to.data[i]; i++)
        shared = from.data[i] == '/' ? i + 1 : shared;
    Buffer path = {0};
    for (size_t i = shared; i < from.len; i++)
        buffer_append_text(&path, from.data[i] == '/' ? "../" : "");
    buffer_append(&path, slice_skip(to, shared));
    buffer_append(&path, file_name(input->path));
    return buffer_finish(&path, arena);
}

void contract_link(ImportPlan *plan, const ImportInput *input) {
    Arena scratch = {0};
    Error error = {0};
    if (!input->path.len)
        import_plan_todo(plan, &plan->notes,
                         "save the document, and check responses against it with `openapi: FILE`");
    else if (contract_load(input->path, input->path, false, &scratch, &error))
        plan->openapi = seen_from_plan(input, &plan->arena);
    else
        import_plan_todo(plan, &plan->notes,
                         "mend the document, and then add `openapi: %.*s`\n%.*s:%u: %.*s",
                         SLICE_ARG(seen_from_plan(input, &plan->arena)), SLICE_ARG(error.file),
                         error.line, SLICE_ARG(error.message));
    arena_free(&scratch);
}
