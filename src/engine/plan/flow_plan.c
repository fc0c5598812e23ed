#include "plan/flow_plan.h"

#include "plan/compile.h"
#include "plan/edge.h"

static void read_when(const Site *site, uint32_t task) {
    Load *load = site->source->load;
    size_t uses = load->variables.uses.count;
    const Expr *expr = compile_condition(site, &(Context){.stage = STAGE_WHEN, .task = task});
    load->tasks.items[task].task.when = (Assertion){expr, site->line};
    UseRange reads = variables_uses_since(&load->variables, uses);
    if (load->tasks.items[task].task.always)
        edge_add_support(load, task, reads);
    else
        edge_add_reads(load, task, reads);
}

static void read_jar_source(const Site *site, uint32_t task) {
    Load *load = site->source->load;
    TaskDraft *draft = &load->tasks.items[task];
    Entries entries;
    section_read(site, &format_cookies, &entries);
    const Entry *from = &entries.at[COOKIES_FROM];
    Link link = {.line = site->line};
    if (!from->valid || !usage_find_task(&from->site, from->text, &link.task))
        return;
    draft->task.cookies_from = load->tasks.items[link.task].task.name;
    VECTOR_PUSH(&draft->links, link);
}

void flow_plan_read(const Entries *entries, uint32_t task) {
    const Entry *when = &entries->at[TASK_WHEN], *cookies = &entries->at[TASK_COOKIES];
    if (when->valid)
        read_when(&when->site, task);
    if (cookies->valid && cookies->site.node->kind == NODE_MAP)
        read_jar_source(&cookies->site, task);
}

static void check_jar(const Site *task, const YamlPair *cookies) {
    const Load *load = task->source->load;
    const YamlNode *from =
        yaml_node_find(&cookies->value, slice_of(format_cookies.keys[COOKIES_FROM].name));
    uint32_t index = 0;
    if (!from || from->kind != NODE_SCALAR ||
        !plan_find_task(load->plan, task->source->index, yaml_node_text(from), &index))
        return;
    const Task *giver = &load->tasks.items[index].task;
    Site site = site_of_pair(task, cookies);
    if (giver->rows)
        site_error(&site, "task %.*s has a jar for each of its rows, so there is no one to copy",
                   SLICE_ARG(giver->name));
    else if (!giver->cookies)
        site_error(&site, "task %.*s has no jar to copy; give it cookies: true",
                   SLICE_ARG(giver->name));
}

void flow_plan_check_jars(const Site *list) {
    for (uint32_t i = 0; i < list->node->len; i++) {
        Site task = site_of_item(list, i);
        const YamlNode *name =
            yaml_node_find(task.node, slice_of(format_task.keys[TASK_NAME].name));
        const YamlPair *cookies =
            yaml_node_find_pair(task.node, slice_of(format_task.keys[TASK_COOKIES].name));
        if (name && name->kind == NODE_SCALAR && name->len)
            task.path.key = yaml_node_text(name);
        if (cookies)
            check_jar(&task, cookies);
    }
}
