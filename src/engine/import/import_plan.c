#include "import/import_plan.h"

#include "base/encoding.h"
#include "import/import_name.h"
#include "kinds/http/url.h"

enum { FIRST_CAPACITY = 2, NAMING_SEGMENTS = 3, LONGEST_SEGMENT = 32, MOST_DIGITS = 2 };

static Slice name_task(ImportPlan *plan, Slice title) {
    Slice name = import_name_make(plan, title, NAME_KEBAB, "request");
    return import_name_claim(plan, &plan->task_names, name, "-");
}

ImportTask *import_plan_add_task(ImportPlan *plan, Slice title) {
    ImportTask *task = ARENA_NEW(&plan->arena, ImportTask);
    task->name = name_task(plan, title);
    IMPORT_PUSH(plan, &plan->tasks, task);
    return task;
}

ImportStep *import_plan_add_step(ImportPlan *plan, ImportTask *task) {
    ImportStep *step = ARENA_NEW(&plan->arena, ImportStep);
    IMPORT_PUSH(plan, &task->steps, step);
    return step;
}

// Ids, tokens, "api" and "v2" say nothing of what a request does.
static bool is_telling(Slice segment) {
    size_t digits = 0;
    for (size_t i = 0; i < segment.len; i++)
        digits += ascii_is_digit(segment.data[i]);
    size_t letters = segment.len - digits - slice_starts_with(segment, SLICE("v"));
    return letters && digits <= MOST_DIGITS && segment.len <= LONGEST_SEGMENT &&
           !slice_is(segment, "api") && !slice_contains(segment, SLICE("="));
}

static void write_path_words(Buffer *title, Slice whole) {
    Url url;
    Slice path = url_split(whole, &url) ? url.path : slice_split(&whole, '?');
    Slice words[NAMING_SEGMENTS];
    size_t count = 0;
    while (path.len) {
        Slice segment = slice_split(&path, '/');
        if (is_telling(segment))
            words[count++ % NAMING_SEGMENTS] = segment;
    }
    for (size_t i = count > NAMING_SEGMENTS ? count - NAMING_SEGMENTS : 0; i < count; i++) {
        buffer_append_byte(title, ' ');
        encoding_read_percent(title, words[i % NAMING_SEGMENTS], SPACE_AS_PERCENT);
    }
    buffer_append_text(title, count ? "" : " root");
}

Slice import_plan_name_request(ImportPlan *plan, const ImportStep *step) {
    Buffer title = {0};
    buffer_append(&title, step->method.len ? step->method : SLICE("GET"));
    write_path_words(&title, step->url);
    Slice name = name_task(plan, buffer_slice(&title));
    buffer_free(&title);
    return name;
}

void import_plan_todo(ImportPlan *plan, ImportNotes *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Slice text = arena_vformat(&plan->arena, format, arguments);
    va_end(arguments);
    IMPORT_PUSH(plan, notes, (ImportNote){text, NOTE_TODO});
}

void import_plan_loss(ImportPlan *plan, ImportStep *step, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Slice text = arena_vformat(&plan->arena, format, arguments);
    va_end(arguments);
    IMPORT_PUSH(plan, &step->notes, (ImportNote){text, NOTE_LOSS});
}

void import_plan_comment(ImportPlan *plan, ImportNotes *notes, Slice text) {
    IMPORT_PUSH(plan, notes, (ImportNote){.text = text});
}

void import_plan_assert(ImportPlan *plan, ImportStep *step, Slice expression) {
    IMPORT_PUSH(plan, &step->assertions, (ImportCheck){.expression = expression});
}

Slice import_plan_header(const ImportFields *headers, const char *name) {
    return fields_find((Fields){headers->items, headers->count}, slice_of(name));
}

void import_plan_remove_header(ImportFields *headers, Slice name) {
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        if (!slice_equal_caseless(headers->items[i].name, name))
            headers->items[kept++] = headers->items[i];
    }
    headers->count = kept;
}

void *import_plan_grow(ImportPlan *plan, const void *items, size_t *capacity, size_t item_size) {
    size_t used = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    void *grown = arena_alloc(&plan->arena, *capacity * item_size);
    return used ? memcpy(grown, items, used) : grown;
}

void import_plan_free(ImportPlan *plan) {
    table_free(&plan->task_names);
    table_free(&plan->env_names);
    table_free(&plan->secret_refs);
    table_free(&plan->variables);
    table_free(&plan->externals);
    table_free(&plan->marks);
    arena_free(&plan->arena);
}
