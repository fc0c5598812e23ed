#include "plan/problem.h"

#include "base/buffer.h"
#include "base/text.h"

void phrase_add(Phrase *phrase, Slice name) {
    if (phrase->count < PHRASE_MAX_NAMES)
        phrase->names[phrase->count] = name;
    phrase->count++;
}

const char *phrase_words(const Phrase *phrase, const char *conjunction, Arena *arena) {
    Buffer words = {0};
    for (size_t i = 0; i < phrase->count && i < PHRASE_MAX_NAMES; i++) {
        if (i > 0 && i + 1 == phrase->count)
            buffer_format(&words, " %s ", conjunction);
        else if (i > 0)
            buffer_append_text(&words, ", ");
        buffer_append(&words, phrase->names[i]);
    }
    if (phrase->count > PHRASE_MAX_NAMES)
        buffer_format(&words, " %s %zu more", conjunction, phrase->count - PHRASE_MAX_NAMES);
    return buffer_finish(&words, arena).data;
}

void inputs_note(InputLog *log, Slice path) {
    if (table_find(&log->seen, path))
        return;
    path = arena_copy(&log->seen.arena, path);
    table_add(&log->seen, path);
    VECTOR_PUSH(&log->paths, path);
}

static void note_read(FileObserver *observer, Slice path, Slice bytes) {
    (void)bytes;
    inputs_note(CONTAINER_OF(observer, InputLog, observer), path);
}

void inputs_start(InputLog *log) {
    *log = (InputLog){.observer = {note_read}};
    file_observe(&log->observer);
}

Inputs inputs_stop(InputLog *log, Arena *arena) {
    file_observe(NULL);
    Inputs inputs = inputs_copy((Inputs){log->paths.items, log->paths.count}, arena);
    VECTOR_FREE(&log->paths);
    table_free(&log->seen);
    return inputs;
}

Inputs inputs_copy(Inputs inputs, Arena *arena) {
    Slice *paths = ARENA_ARRAY(arena, Slice, inputs.count);
    for (size_t i = 0; i < inputs.count; i++)
        paths[i] = arena_copy(arena, inputs.items[i]);
    return (Inputs){paths, inputs.count};
}

void problems_add(Problems *problems, Problem problem) {
    problem.sequence = (uint32_t)problems->list.count;
    problems->error_count += !problem.is_warning;
    VECTOR_PUSH(&problems->list, problem);
}

__attribute__((format(printf, 3, 0))) static void
add_placeless(Problems *problems, bool is_warning, const char *format, va_list arguments) {
    problems_add(problems, (Problem){.message = arena_vformat(&problems->arena, format, arguments),
                                     .is_warning = is_warning,
                                     .file_index = UINT32_MAX});
}

bool problems_refuse(Problems *problems, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_placeless(problems, false, format, arguments);
    va_end(arguments);
    return false;
}

void problems_warn(Problems *problems, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_placeless(problems, true, format, arguments);
    va_end(arguments);
}

static int compare_places(const void *left, const void *right) {
    const Problem *a = left, *b = right;
    if (a->file_index != b->file_index)
        return a->file_index < b->file_index ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void problems_sort(Problems *problems) {
    if (problems->list.count)
        qsort(problems->list.items, problems->list.count, sizeof(Problem), compare_places);
}

static void write_problem(Buffer *out, const Problem *problem) {
    text_write_visible(out, problem->file.len ? problem->file : SLICE("vero"));
    if (problem->line)
        buffer_format(out, ":%u", problem->line);
    buffer_append_text(out, problem->is_todo      ? ": todo: "
                            : problem->is_warning ? ": warning: "
                                                  : ": ");
    if (problem->path.len) {
        text_write_visible(out, problem->path);
        buffer_append_text(out, ": ");
    }
    text_write_visible(out, problem->message);
    buffer_append_byte(out, '\n');
}

void problems_write(Buffer *out, const Problems *problems) {
    size_t errors = 0;
    for (size_t i = 0; i < problems->list.count; i++) {
        const Problem *problem = &problems->list.items[i];
        write_problem(out, problem);
        errors += !problem->is_warning && problem->file.len;
        bool ends_file =
            i + 1 == problems->list.count || problem[1].file_index != problem->file_index;
        if (ends_file && errors) {
            text_write_visible(out, problem->file);
            buffer_format(out, ": %zu load error(s); nothing ran\n", errors);
            errors = 0;
        }
    }
}

void problems_free(Problems *problems) {
    VECTOR_FREE(&problems->list);
    arena_free(&problems->arena);
    *problems = (Problems){0};
}
