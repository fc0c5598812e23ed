#include "tui/graph/layers.h"

static uint32_t count_neighbours(const TaskList *list, uint32_t task, bool upstream) {
    const uint32_t *first = list->outline.first_dependant;
    return upstream ? outline_edges(&list->record->graph->tasks[task])->need_count
                    : first[task + 1] - first[task];
}

static uint32_t neighbour_of(const TaskList *list, uint32_t task, bool upstream, uint32_t index) {
    const Outline *outline = &list->outline;
    return upstream ? outline_edges(&list->record->graph->tasks[task])->needs[index].task
                    : outline->dependants[outline->first_dependant[task] + index];
}

// The outline is in topological order, so one pass along it finds the longest chains.
static void measure(int32_t *distance, const TaskList *list, uint32_t from, bool upstream) {
    int step = upstream ? -1 : 1;
    for (int64_t at = list->outline.position[from]; at >= 0 && at < list->record->graph->task_count;
         at += step) {
        uint32_t task = list->outline.order[at];
        if (distance[task] == RELATIVES_NONE)
            continue;
        for (uint32_t i = 0; i < count_neighbours(list, task, upstream); i++) {
            int32_t *next = &distance[neighbour_of(list, task, upstream, i)];
            if (*next == RELATIVES_NONE || abs(*next) <= abs(distance[task]))
                *next = distance[task] + step;
        }
    }
}

void relatives_free(Relatives *relatives) {
    free(relatives->distance);
}

void relatives_follow(Relatives *relatives, const TaskList *list, uint32_t task) {
    if (relatives->distance && relatives->task == task)
        return;
    relatives_free(relatives);
    uint32_t count = list->record->graph->task_count, head = list->outline.head[task];
    *relatives = (Relatives){MEMORY_ARRAY(int32_t, count), task};
    for (uint32_t other = 0; other < count; other++)
        relatives->distance[other] = other == head ? 0 : RELATIVES_NONE;
    measure(relatives->distance, list, head, true);
    measure(relatives->distance, list, head, false);
}

bool relatives_has(const Relatives *relatives, const TaskList *list, uint32_t task) {
    uint32_t head = list->outline.head[task];
    bool is_other_row =
        head != task && head != relatives->task && head == list->outline.head[relatives->task];
    return task == relatives->task ||
           (relatives->distance[head] != RELATIVES_NONE && !is_other_row);
}

int layers_find(const Layers *layers, uint32_t task) {
    int32_t distance = layers->count ? layers->relatives.distance[task] : RELATIVES_NONE;
    return distance == RELATIVES_NONE ? -1 : layers->centre + distance;
}

static void add_to_layer(Layers *layers, Layer *layer, uint32_t task) {
    layers->place[task] = layer->count;
    layer->tasks[layer->count++] = task;
}

// In the order of the tasks that they hang from, so that few lines cross. Returns how many.
static uint32_t fill_side(Layers *layers, bool upstream) {
    uint32_t total = 0;
    int step = upstream ? -1 : 1;
    for (int at = layers->centre + step; at >= 0 && at < layers->count; at += step) {
        const Layer *inner = &layers->items[at - step];
        Layer *layer = &layers->items[at];
        layer->tasks = inner->tasks + inner->count;
        if (!upstream && total == 0)
            layer->tasks += layers->upstream;
        for (const uint32_t *task = inner->tasks; task < inner->tasks + inner->count; task++) {
            for (uint32_t i = 0; i < count_neighbours(layers->list, *task, upstream); i++) {
                uint32_t next = neighbour_of(layers->list, *task, upstream, i);
                if (layers_find(layers, next) == at && layers->place[next] == UINT32_MAX)
                    add_to_layer(layers, layer, next);
            }
        }
        total += layer->count;
    }
    return total;
}

void layers_build(Layers *layers, const TaskList *list, uint32_t task) {
    layers_free(layers);
    layers->list = list;
    relatives_follow(&layers->relatives, list, task);
    uint32_t count = list->record->graph->task_count;
    layers->place = ARENA_ARRAY(&layers->arena, uint32_t, count);
    int32_t least = 0, most = 0;
    for (uint32_t other = 0; other < count; other++) {
        int32_t distance = layers->relatives.distance[other];
        layers->place[other] = UINT32_MAX;
        least = distance < least ? distance : least;
        most = distance > most && distance != RELATIVES_NONE ? distance : most;
    }
    layers->centre = -least;
    layers->count = most - least + 1;
    layers->items = ARENA_ARRAY(&layers->arena, Layer, (size_t)layers->count);
    // One array holds the tasks of all layers: the centre, those upstream, those downstream.
    layers->items[layers->centre].tasks = ARENA_ARRAY(&layers->arena, uint32_t, count);
    add_to_layer(layers, &layers->items[layers->centre], task);
    layers->upstream = fill_side(layers, true);
    layers->downstream = fill_side(layers, false);
}

void layers_free(Layers *layers) {
    relatives_free(&layers->relatives);
    arena_free(&layers->arena);
    *layers = (Layers){0};
}

void layers_align(Layers *layers, int from, int to) {
    Layer *layer = &layers->items[to];
    uint32_t task = layers->items[from].tasks[layers->items[from].focus], first = UINT32_MAX;
    for (uint32_t i = 0; i < count_neighbours(layers->list, task, to < from); i++) {
        uint32_t other = neighbour_of(layers->list, task, to < from, i);
        if (layers_find(layers, other) != to)
            continue;
        if (layers->place[other] == layer->focus)
            return;
        first = layers->place[other] < first ? layers->place[other] : first;
    }
    if (first != UINT32_MAX)
        layer->focus = first;
}
