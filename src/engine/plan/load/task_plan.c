#include "plan/load/task_plan.h"

#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "plan/load/edge.h"
#include "plan/load/fingerprint.h"
#include "plan/load/step_list.h"
#include "plan/login_steps.h"
#include "plan/rows/each.h"
#include "value/yaml_pack.h"

#include <unictype.h>
#include <unistr.h>

enum { USUAL_TREE = 4096 }; // the bytes of one task's nodes

static void read_when(const Site *site, uint32_t task) {
    Load *load = site->source->load;
    size_t uses = load->variables.uses.count;
    const Expr *expr = compile_condition(site, &(Context){.stage = STAGE_WHEN, .task = task});
    plan_task_draft(&load->tasks.items[task].task)->when = (Assertion){expr, site->line};
    UseRange reads = variables_uses_since(&load->variables, uses);
    if (load->tasks.items[task].task.always)
        edge_add_support(load, task, reads);
    else
        edge_add_reads(load, task, reads);
}

// A `cookies` with `from`, which may name a task that has not been read yet.
typedef struct JarCopy {
    Site site;
    uint32_t from;
} JarCopy;

static void read_jar_source(const Site *site, uint32_t task) {
    Load *load = site->source->load;
    TaskDraft *draft = &load->tasks.items[task];
    Entries entries;
    section_read(site, &format_cookies, &entries);
    const Entry *from = &entries.at[COOKIES_FROM];
    Link link = {.line = site->line};
    if (!from->valid || !compile_find_task(&from->site, from->text, &link.task))
        return;
    plan_task_draft(&draft->task)->cookies_from = load->tasks.items[link.task].task.name;
    VECTOR_PUSH(&draft->links, link);
    JarCopy *copy = ARENA_NEW(&site->source->arena, JarCopy);
    *copy = (JarCopy){site_keep(site), link.task};
    VECTOR_PUSH(&site->source->jar_copies, copy);
}

// `entries` are those of the task.
static void read_when_and_cookies(const Entries *entries, uint32_t task) {
    const Entry *when = &entries->at[TASK_WHEN], *cookies = &entries->at[TASK_COOKIES];
    if (when->valid)
        read_when(&when->site, task);
    if (cookies->valid && cookies->site.node->kind == NODE_MAP)
        read_jar_source(&cookies->site, task);
}

static void check_jars(Source *source) {
    for (size_t i = 0; i < source->jar_copies.count; i++) {
        const JarCopy *copy = source->jar_copies.items[i];
        const Task *from = &source->load->tasks.items[copy->from].task;
        if (from->details->rows)
            site_error(&copy->site,
                       "task %.*s has a jar for each of its rows, so there is no one to copy",
                       SLICE_ARG(from->name));
        else if (!from->cookies)
            site_error(&copy->site, "task %.*s has no jar to copy; give it cookies: true",
                       SLICE_ARG(from->name));
    }
    VECTOR_FREE(&source->jar_copies);
}

void task_plan_declare(const Site *list) {
    Source *source = list->source;
    Load *load = source->load;
    Table *names = &load->plan->files[source->index].names;
    static const TaskDetails none;
    source->task_count = list->node->len;
    VECTOR_RESERVE(&load->tasks, list->node->len);
    for (size_t i = 0; i < list->node->len; i++) {
        _Alignas(ARENA_ALIGNMENT) char storage[USUAL_TREE];
        Arena tree = arena_over(storage, sizeof storage);
        const YamlNode node = yaml_pack_peek(&source->document, &list->node->items[i], &tree);
        const YamlNode *name = yaml_node_find(&node, slice_of(format_task.keys[TASK_NAME].name));
        static const Step no_steps[1]; // C allows no offset from a null pointer, not even 0
        TaskDraft draft = {
            .task = {
                .steps = no_steps, .details = &none, .file = source->index, .line = node.line}};
        if (name && name->kind == NODE_SCALAR && name->len) {
            draft.task.name = arena_copy(load->arena, yaml_node_text(name));
            draft.name_is_taken =
                plan_find_task(load->plan, source->index, draft.task.name, &(uint32_t){0});
            if (!draft.name_is_taken)
                table_add(names, draft.task.name)->index = load->tasks.count;
        } else {
            source->has_nameless_task = true;
        }
        VECTOR_PUSH(&load->tasks, draft);
        arena_free(&tree);
    }
}

// Many scripts write their vowels as marks.
static bool is_name(Slice text) {
    for (Slice rest = text; rest.len;) {
        ucs4_t c = 0;
        rest = slice_skip(rest, (size_t)u8_mbtouc(&c, (const uint8_t *)rest.data, rest.len));
        if (c != '-' && c != '_' && !uc_is_alnum(c) && !uc_is_general_category(c, UC_CATEGORY_M))
            return false;
    }
    return text.len > 0;
}

static void report_taken_name(const Entry *name, const Task *first) {
    const Source *source = name->site.source;
    if (first->file == source->index)
        site_error(&name->site, "there is already a task \"%.*s\", on line %u",
                   SLICE_ARG(name->text), first->line);
    else
        site_error(&name->site, "there is already a task \"%.*s\", in the included %.*s:%u",
                   SLICE_ARG(name->text), SLICE_ARG(source->load->files.items[first->file].path),
                   first->line);
}

static void check_name(const Entry *name, uint32_t task) {
    const Load *load = name->site.source->load;
    uint32_t first = task;
    if (!is_name(name->text))
        site_error(&name->site,
                   "task name \"%.*s\" must be made of letters, digits, - and _; a step's name may "
                   "be any text",
                   SLICE_ARG(name->text));
    else if (load->tasks.items[task].name_is_taken &&
             plan_find_task(load->plan, name->site.source->index, name->text, &first))
        report_taken_name(name, &load->tasks.items[first].task);
}

static void read_needs(const Site *list, TaskDraft *draft) {
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice name = {0};
        Link link = {.line = item.line};
        if (site_literal(&item, "a task's name", &name) &&
            compile_find_task(&item, name, &link.task))
            VECTOR_PUSH(&draft->links, link);
    }
}

static uint32_t find_or_add_hold(Load *load, Slice name) {
    const TableSlot *known = table_find(&load->hold_indexes, name);
    if (known)
        return (uint32_t)known->index;
    name = arena_copy(load->arena, name);
    table_add(&load->hold_indexes, name)->index = load->holds.count;
    VECTOR_PUSH(&load->holds, name);
    return (uint32_t)load->holds.count - 1;
}

static void read_holds(const Site *list, TaskDetails *details) {
    Load *load = list->source->load;
    VECTOR(uint32_t) holds = {0};
    Table seen = {0};
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice name = {0};
        if (!site_literal(&item, "a resource's name", &name) || table_find(&seen, name))
            continue;
        table_add(&seen, name);
        VECTOR_PUSH(&holds, find_or_add_hold(load, name));
    }
    details->holds = INTERN_ARRAY(&load->interner, holds.items, holds.count);
    details->hold_count = (uint32_t)holds.count;
    VECTOR_FREE(&holds);
    table_free(&seen);
}

static void read_tags(const Site *list, TaskDetails *details) {
    Interner *interner = &list->source->load->interner;
    VECTOR(Slice) tags = {0};
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice tag = {0};
        if (!site_literal(&item, "a tag", &tag))
            continue;
        if (tag.len == 0 || slice_contains(tag, SLICE(",")) || slice_contains(tag, SLICE(" ")))
            site_error(&item, "a tag is one word; write several as a list, as in [smoke, orders]");
        VECTOR_PUSH(&tags, interner_copy(interner, tag));
    }
    details->tags = INTERN_ARRAY(interner, tags.items, tags.count);
    details->tag_count = (uint32_t)tags.count;
    VECTOR_FREE(&tags);
}

// What a step with `validFor` made in an earlier run expires by itself.
static void refuse_undo_in_login(const Site *list, const Task *task) {
    const Step *step = task->expires ? login_steps_find(task).conflict : NULL;
    if (step)
        site_error(list,
                   "each renewal would run the step on line %u again, and make more than its one "
                   "undo removes; put that undo on a step before or after all that have validFor",
                   step->line);
}

static void read_steps(const Site *list, uint32_t task) {
    Load *load = list->source->load;
    size_t uses = load->variables.uses.count;
    step_list_read(list, task);
    refuse_undo_in_login(list, &load->tasks.items[task].task);
    edge_add_reads(load, task, variables_uses_since(&load->variables, uses));
}

static void read_task(const Site *site, uint32_t task) {
    TaskDraft *draft = &site->source->load->tasks.items[task];
    TaskDetails details;
    memset(&details, 0, sizeof details); // with its padding
    draft->task.details = &details;
    Entries entries;
    section_read(site, &format_task, &entries);
    if (entries.at[TASK_NAME].valid)
        check_name(&entries.at[TASK_NAME], task);
    if (entries.at[TASK_NEEDS].valid)
        read_needs(&entries.at[TASK_NEEDS].site, draft);
    if (entries.at[TASK_HOLDS].valid)
        read_holds(&entries.at[TASK_HOLDS].site, &details);
    if (entries.at[TASK_TAGS].valid)
        read_tags(&entries.at[TASK_TAGS].site, &details);
    draft->task.cookies = section_number_or(&entries.at[TASK_COOKIES], false);
    draft->task.always = section_number_or(&entries.at[TASK_ALWAYS], false);
    draft->task.is_join = entries.at[TASK_EACH].written;
    const Variables *variables = &site->source->load->variables;
    size_t uses = variables->uses.count;
    if (site->source->load->options->takes_fingerprints)
        draft->task.fingerprint = ARENA_NEW(site->source->load->arena, Fingerprint);
    read_when_and_cookies(&entries, task);
    if (entries.at[TASK_STEPS].valid)
        read_steps(&entries.at[TASK_STEPS].site, task);
    if (draft->task.fingerprint)
        fingerprint_finish(site, draft->task.fingerprint);
    if (entries.at[TASK_EACH].valid)
        each_read(&entries.at[TASK_EACH].site, task, variables_uses_since(variables, uses));
    draft->results_incomplete = draft->task.step_count == 0 || site_is_broken(site, "results");
    draft->task.details = INTERN(&site->source->load->interner, &details);
}

void task_plan_read(const Site *list) {
    Source *source = list->source;
    size_t broken_in_file = source->broken_keys.count;
    for (uint32_t i = 0; i < list->node->len; i++) {
        _Alignas(ARENA_ALIGNMENT) char storage[USUAL_TREE];
        Arena tree = arena_over(storage, sizeof storage);
        Site site = site_of_item(list, i);
        const YamlNode node = yaml_pack_take(&source->document, site.node, &tree);
        site.node = &node;
        Slice name = source->load->tasks.items[source->first_task + i].task.name;
        if (name.len)
            site.path.key = name;
        read_task(&site, source->first_task + i);
        source->broken_keys.count = broken_in_file;
        arena_free(&tree);
    }
    check_jars(source);
}
