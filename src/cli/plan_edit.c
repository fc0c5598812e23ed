#include "cli/plan_edit.h"

#include "base/file.h"
#include "cli/output_file.h"

#include <errno.h>

static bool read_unchanged(const AssertionOrder *order, Buffer *bytes, Arena *arena, Error *error) {
    buffer_clear(bytes);
    return file_read(order->location, FILE_MAX_SIZE, bytes, arena, error) &&
           (slice_hash(buffer_slice(bytes), 0) == order->digest ||
            error_set(error, arena, "the file has changed since it was loaded; r loads it again"));
}

static bool still_loads(const Session *session, Substitute edited, Arena *arena, Error *error) {
    Problems problems = {0};
    Plan *plan = loading_try_edited(session->options, &session->identity, edited, &problems);
    bool loads = plan != NULL;
    for (size_t i = problems.list.count; !loads && i-- > 0;)
        if (!problems.list.items[i].is_warning)
            error_set(error, arena, "the plan would not load: %.*s",
                      SLICE_ARG(problems.list.items[i].message));
    plan_free(plan);
    problems_free(&problems);
    return loads;
}

static bool find_file(Slice location, OutputFile *file, Arena *arena, Error *error) {
    return output_file_find(arena_copy(arena, location).data, file, arena, error) &&
           (file->kind == OUTPUT_OLD_FILE ||
            error_set(error, arena, "the plan is not in a regular file"));
}

static bool replace(const OutputFile *file, Slice bytes, Arena *arena, Error *error) {
    OutputDraft draft;
    return (output_file_begin(file, &draft) &&
            output_file_finish(file, &draft,
                               fwrite(bytes.data, 1, bytes.len, draft.stream) == bytes.len)) ||
           error_set(error, arena, "cannot write the file: %s", strerror(errno));
}

bool plan_edit_add_assertion(RunControl *control, const AssertionOrder *order, Arena *arena,
                             AssertionEdit *edit, Error *error) {
    Buffer bytes = {0};
    OutputFile file;
    bool is_done =
        find_file(order->location, &file, arena, error) &&
        read_unchanged(order, &bytes, arena, error) &&
        assertion_edit_make(buffer_slice(&bytes), &order->wish, arena, edit, error) &&
        still_loads((Session *)control, (Substitute){order->location, edit->bytes}, arena, error);
    // An editor may have saved the file during the load.
    if (is_done && order->writes)
        is_done = read_unchanged(order, &bytes, arena, error) &&
                  replace(&file, edit->bytes, arena, error);
    buffer_free(&bytes);
    return is_done;
}
