#include "import/core/import_plan.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "import/core/import_text.h"
#include "kinds/http/url.h"

#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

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
static bool is_descriptive(Slice segment) {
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
        if (is_descriptive(segment))
            words[count++ % NAMING_SEGMENTS] = segment;
    }
    for (size_t i = count > NAMING_SEGMENTS ? count - NAMING_SEGMENTS : 0; i < count; i++) {
        buffer_append_byte(title, ' ');
        encoding_read_percent(title, words[i % NAMING_SEGMENTS], SPACE_AS_PERCENT);
    }
    buffer_append_text(title, count ? "" : " root");
}

// Claims a name for a task, made of the method and the URL's path.
static Slice import_plan_name_request(ImportPlan *plan, const ImportStep *step) {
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

ImportAuth import_auth_basic(Slice pair) {
    Slice user = slice_split(&pair, ':');
    return (ImportAuth){.kind = IMPORT_AUTH_BASIC, .user = user, .secret = pair};
}

// Names for tasks, tags, variables and results, made of any text.

enum { ENOUGH_BYTES = 48, MOST_BYTES = 80, ASCII_END = 128 };

typedef struct {
    Buffer text;
    NameStyle style;
    ucs4_t previous; // 0 between words
} Name;

static bool may_hold(const Name *name, ucs4_t c) {
    if (name->style != NAME_KEBAB)
        return c < ASCII_END && (name->text.len ? uc_is_alnum(c) : uc_is_alpha(c));
    return uc_is_alnum(c) || (c >= ASCII_END && uc_is_general_category(c, UC_CATEGORY_M));
}

// False once the name is long enough.
static bool add_character(Name *name, ucs4_t c) {
    bool starts_word =
        name->text.len && (!name->previous || (uc_is_lower(name->previous) && uc_is_upper(c)));
    if (name->text.len >= (starts_word ? ENOUGH_BYTES : MOST_BYTES))
        return false;
    if (starts_word && name->style != NAME_CAMEL)
        buffer_append_byte(&name->text, name->style == NAME_KEBAB ? '-' : '_');
    bool is_upper = name->style == NAME_UPPER || (name->style == NAME_CAMEL && starts_word);
    text_write_character(&name->text, is_upper ? uc_toupper(c) : uc_tolower(c));
    name->previous = c;
    return true;
}

static bool add_words(Name *name, Slice words) {
    for (name->previous = 0; words.len;) {
        ucs4_t c = 0;
        words = slice_skip(words, (size_t)u8_mbtouc(&c, (const uint8_t *)words.data, words.len));
        if (!may_hold(name, c))
            name->previous = 0;
        else if (!add_character(name, c))
            return false;
    }
    return true;
}

Slice import_name_make(ImportPlan *plan, Slice title, NameStyle style, const char *otherwise) {
    Name name = {.style = style};
    while (title.len && add_words(&name, import_text_next(plan, &title).literal))
        continue;
    return name.text.len ? buffer_finish(&name.text, &plan->arena) : slice_of(otherwise);
}

Slice import_name_claim(ImportPlan *plan, Table *taken, Slice name, const char *separator) {
    // The slot counts the numbers that were tried, so that many of one name take linear time.
    TableSlot *tried = table_find(taken, name);
    Slice unique = name;
    while (tried && table_find(taken, unique))
        unique =
            arena_format(&plan->arena, "%.*s%s%zu", SLICE_ARG(name), separator, ++tried->index + 1);
    table_add(taken, unique);
    return unique;
}

// The tasks of a source that is a series of requests with no names, such as a recording.

ImportTask *import_sequence_add(ImportPlan *plan, const ImportStep *step) {
    ImportTask *task = ARENA_NEW(&plan->arena, ImportTask);
    *import_plan_add_step(plan, task) = *step;
    IMPORT_PUSH(plan, &plan->tasks, task);
    return task;
}

static bool only_reads(const ImportStep *step) {
    return slice_is(step->method, "GET") || slice_is(step->method, "HEAD") ||
           slice_is(step->method, "OPTIONS");
}

void import_sequence_finish(ImportPlan *plan) {
    ImportTask **tasks = plan->tasks.items;
    size_t first_read = 0; // since the last write, which stands just before it
    for (size_t i = 0; i < plan->tasks.count && !tasks[i]->name.len; i++) {
        const ImportStep *step = tasks[i]->steps.items[0];
        tasks[i]->name = import_plan_name_request(plan, step);
        for (size_t read = first_read; !only_reads(step) && read < i; read++)
            IMPORT_PUSH(plan, &tasks[i]->needs, tasks[read]->name);
        if (first_read && !tasks[i]->needs.count)
            IMPORT_PUSH(plan, &tasks[i]->needs, tasks[first_read - 1]->name);
        if (!only_reads(step))
            first_read = i + 1;
    }
}

// The paths that an imported plan names.

Slice import_path_from_plan(ImportPlan *plan, Slice file) {
    Arena *arena = &plan->arena;
    if (!plan->destination.len || slice_starts_with(file, SLICE("/")))
        return file;
    return arena_format(arena, "%.*s%.*s",
                        SLICE_ARG(file_way_between(arena, plan->destination, file)),
                        SLICE_ARG(file_name(file)));
}
