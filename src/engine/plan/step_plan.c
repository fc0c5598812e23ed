#include "plan/step_plan.h"

#include "plan/check_plan.h"
#include "plan/fingerprint.h"
#include "plan/lint.h"
#include "plan/phrase.h"
#include "plan/repeat_plan.h"
#include "plan/section.h"

#define DEFAULT_RETRY_DELAY (100 * MILLISECOND)
#define DEFAULT_POLL_INTERVAL (250 * MILLISECOND)

static Retry read_retry(const Site *site, const Task *task) {
    Entries entries;
    section_read(site, &format_retry, &entries);
    if (task->hold_count)
        site_error(site, "retry is refused in a task that holds a resource: a retry adds requests "
                         "not explicitly listed in the plan while a shared resource is claimed");
    int64_t causes = section_number_or(&entries.at[RETRY_ON], 0);
    return (Retry){.attempts = (uint32_t)section_number_or(&entries.at[RETRY_ATTEMPTS], 1),
                   .on_connect = causes & 1 << RETRY_ON_CONNECT,
                   .on_5xx = causes & 1 << RETRY_ON_5XX,
                   .delay = section_number_or(&entries.at[RETRY_DELAY], DEFAULT_RETRY_DELAY)};
}

static const StepKind *kind_with_key(const FormatKey *key) {
    const StepKind *const *kind = step_kinds;
    while ((*kind)->key->name != key->name)
        kind++;
    return *kind;
}

// The keys of kinds are those of the section from `first` on. In a step, waitFor may stand for
// them.
static void choose_kind(const Site *site, const Section *section, size_t first,
                        const Entries *entries, Step *step) {
    bool is_step = section == &format_step, polls = is_step && entries->at[STEP_WAIT_FOR].written;
    size_t count = polls;
    for (size_t i = first; i < section->key_count; i++)
        if (entries->at[i].written && count++ == (size_t)polls)
            step->kind = kind_with_key(&section->keys[i]);
    if (count == 1 || (count == 0 && (entries->has_stray || section->keys[first].required)))
        return;
    Phrase keys = {0};
    for (size_t i = first; i < section->key_count; i++)
        if (count == 0 || entries->at[i].written)
            phrase_add(&keys, slice_of(section->keys[i].name));
    if (count ? polls : is_step)
        phrase_add(&keys, slice_of(section->keys[STEP_WAIT_FOR].name));
    const char *words = phrase_words(&keys, count ? "and" : "or", &site->source->arena);
    if (count == 0)
        site_error(site, "%s needs %s", section->title, words);
    else
        site_error(site, "%s has one of %s, and this one has %s; %s", section->title, words,
                   count == 2 ? "both" : "all",
                   polls && step->kind->polling ? "the request to poll goes inside waitFor"
                                                : "give each a step of its own");
}

static void load_kind(const Section *section, size_t first, Entries *entries,
                      const Context *context, Step *step) {
    for (size_t i = first; i < section->key_count; i++) {
        Entry *entry = &entries->at[i];
        if (!entry->valid)
            continue;
        entry->site.line = step->line;
        entry->site.keeps_line = true;
        kind_with_key(&section->keys[i])->load(entry, context, step);
    }
}

static void read_wait(const Site *site, const Context *request, Step *step) {
    Entries entries;
    section_read(site, &format_wait, &entries);
    choose_kind(site, &format_wait, WAIT_KINDS, &entries, step);
    step->interval = section_number_or(&entries.at[WAIT_INTERVAL], DEFAULT_POLL_INTERVAL);
    load_kind(&format_wait, WAIT_KINDS, &entries, request, step);
    const Entry *until = &entries.at[WAIT_UNTIL];
    if (!until->valid)
        return;
    size_t faults = site->source->load->fault_count;
    const Context context = {.stage = STAGE_RESPONSE, .task = request->task, .mode = step->mode};
    step->until = check_plan_read_assertions(&until->site, &context, step);
    if (step->until.count == 0 && site->source->load->fault_count == faults)
        site_error(&until->site, "is empty; say what to wait for, such as status == 200");
}

static void read_sending(const Entries *entries, const Task *task, Context *request, Step *step) {
    const Entry *retry = &entries->at[STEP_RETRY], *repeat = &entries->at[STEP_REPEAT];
    if (!entries->at[STEP_WAIT_FOR].written) {
        if (retry->valid && !step->kind->repeat)
            site_error(&retry->site, "a %s step takes no retry: it sends nothing; remove this key",
                       step->kind->key->name);
        else if (retry->valid)
            step->retry = read_retry(&retry->site, task);
        if (repeat->valid)
            repeat_plan_read(&repeat->site, request, step);
        return;
    }
    request->mode = step->mode = STEP_POLL;
    if (retry->valid)
        site_error(&retry->site,
                   "a waitFor step takes no retry: it already sends until its timeout");
    if (repeat->valid) {
        site_error(&repeat->site,
                   "a waitFor step takes no repeat: it already sends until its timeout");
        site_lose(&repeat->site, "repeat");
    }
}

static void read_todos(const Site *list, Step *step) {
    Load *load = list->source->load;
    Todo *todos = ARENA_ARRAY(load->arena, Todo, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice text = {0};
        if (!site_text(&item, "text that says what is left to do", &text))
            continue;
        todos[step->todo_count++] = (Todo){arena_copy(load->arena, text), item.line};
        Slice first_line = slice_split(&text, '\n');
        if (load->options->skip_secrets)
            site_todo(&item, "this step fails until this is done and removed: %.*s",
                      SLICE_ARG(first_line));
    }
    step->todos = todos;
}

// What only assertions read is no reason to send again.
static void read_asserts(const Site *site, const Context *context, Step *step) {
    Load *load = site->source->load;
    Fingerprint *fingerprint = load->tasks.items[context->task].task.fingerprint;
    const Site no_yaml = {.source = site->source};
    if (fingerprint)
        fingerprint->requests += fingerprint_take(&no_yaml);
    step->asserts = check_plan_read_assertions(site, context, step);
    if (fingerprint)
        fingerprint->checks += fingerprint_take(&no_yaml);
}

static void read_entries(const Site *site, Entries *entries, uint32_t task, Step *step) {
    Load *load = site->source->load;
    const Entry *wait = &entries->at[STEP_WAIT_FOR];
    choose_kind(site, &format_step, STEP_KINDS, entries, step);
    if (entries->at[STEP_NAME].valid)
        step->name = arena_copy(load->arena, entries->at[STEP_NAME].text);
    step->timeout = site->source->timeout ? site->source->timeout : load->options->default_timeout;
    step->skips_contract = !section_number_or(&entries->at[STEP_OPENAPI], true);
    Context request = {.stage = STAGE_REQUEST, .task = task};
    read_sending(entries, &load->tasks.items[task].task, &request, step);
    load_kind(&format_step, STEP_KINDS, entries, &request, step);
    if (wait->valid)
        read_wait(&wait->site, &request, step);
    step->timeout = section_number_or(&entries->at[STEP_TIMEOUT], step->timeout);
    const Context context = {.stage = STAGE_RESPONSE, .task = task, .mode = step->mode};
    if (entries->at[STEP_ASSERT].valid)
        read_asserts(&entries->at[STEP_ASSERT].site, &context, step);
    if (entries->at[STEP_RESULTS].valid)
        check_plan_read_results(&entries->at[STEP_RESULTS].site, &context, step);
    if (entries->at[STEP_TODO].valid)
        read_todos(&entries->at[STEP_TODO].site, step);
}

void step_plan_read(const Site *site, uint32_t task, size_t index) {
    Load *load = site->source->load;
    const TaskDraft *draft = &load->tasks.items[task];
    Step *step = &draft->steps[index];
    *step = (Step){.line = site->line, .count = 1, .retry.attempts = 1, .kind = step_kinds[0]};
    size_t faults = load->fault_count;
    Entries entries;
    if (section_read(site, &format_step, &entries))
        read_entries(site, &entries, task, step);
    else
        site_lose(site, "results");
    // Without all of its assertions, a step would draw warnings that it has not earned.
    if (load->fault_count == faults && !site_lost(site, "assert"))
        lint_step(site, &draft->task, step);
}
