#include "edit/edit_check.h"

// An alias has no node of its own, so the step is told from its other uses by the way to it.
typedef struct {
    const AssertionWish *wish;
    enum { AT_ROOT, AT_TASKS, AT_TASK, AT_STEPS, AT_STEP, ELSEWHERE } place;
} Way;

static const Way elsewhere = {.place = ELSEWHERE};

static bool is_text(const YamlNode *node, Slice text) {
    return node && node->kind == NODE_SCALAR && !(node->flags & NODE_TAGGED) &&
           slice_equal(yaml_node_text(node), text);
}

static bool reads_alike(const YamlNode *old, const YamlNode *new, Way way);

static bool has_one_more(const YamlNode *old, const YamlNode *new, Slice assertion) {
    uint32_t count = !old ? 0 : old->kind == NODE_LIST ? old->len : 1;
    if (!new || new->kind != NODE_LIST || new->len != count + 1)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!reads_alike(old->kind == NODE_LIST ? &old->items[i] : old, &new->items[i], elsewhere))
            return false;
    return is_text(&new->items[count], assertion);
}

static bool step_reads_alike(const YamlNode *old, const YamlNode *new, Slice assertion) {
    const YamlNode *list = yaml_node_find(old, SLICE("assert"));
    for (const YamlPair *pair = old->pairs; pair < old->pairs + old->len; pair++)
        if (&pair->value != list &&
            !reads_alike(&pair->value, yaml_node_find(new, yaml_node_text(&pair->key)), elsewhere))
            return false;
    return new->len ==
           old->len + !list &&has_one_more(list, yaml_node_find(new, SLICE("assert")), assertion);
}

static Way way_to_child(const YamlNode *parent, uint32_t index, Way way) {
    bool is_on_way = false;
    if (parent->kind == NODE_MAP)
        is_on_way = (way.place == AT_ROOT && is_text(&parent->pairs[index].key, SLICE("tasks"))) ||
                    (way.place == AT_TASK && is_text(&parent->pairs[index].key, SLICE("steps")));
    else if (way.place == AT_TASKS)
        is_on_way = is_text(yaml_node_find(&parent->items[index], SLICE("name")), way.wish->task);
    else
        is_on_way = way.place == AT_STEPS && index == way.wish->step;
    way.place = is_on_way ? way.place + 1 : ELSEWHERE;
    return way;
}

static bool reads_alike(const YamlNode *old, const YamlNode *new, Way way) {
    if (!new || old->kind != new->kind)
        return false;
    if (way.place == AT_STEP)
        return old->kind == NODE_MAP && step_reads_alike(old, new, way.wish->assertion);
    if (old->kind == NODE_SCALAR)
        return slice_equal(yaml_node_text(old), yaml_node_text(new));
    bool alike = old->len == new->len;
    for (uint32_t i = 0; alike && i < old->len; i++) {
        Way next = way_to_child(old, i, way);
        alike = old->kind == NODE_LIST
                    ? reads_alike(&old->items[i], &new->items[i], next)
                    : reads_alike(&old->pairs[i].key, &new->pairs[i].key, elsewhere) &&
                          reads_alike(&old->pairs[i].value, &new->pairs[i].value, next);
    }
    return alike;
}

bool edit_check_passes(const YamlNode *old, const YamlNode *new, const AssertionWish *wish) {
    return reads_alike(old, new, (Way){wish, AT_ROOT});
}
