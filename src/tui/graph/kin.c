#include "tui/graph/kin.h"

static void mark_all(Kin *kin, const TaskList *list, bool upstream) {
    const Outline *outline = &list->outline;
    VECTOR(uint32_t) pending = {0};
    VECTOR_PUSH(&pending, outline->head[kin->task]);
    while (pending.count) {
        uint32_t task = pending.items[--pending.count], first = outline->first_dependant[task];
        const GraphTask *described = outline_edges(&list->record->graph->tasks[task]);
        uint32_t count =
            upstream ? described->need_count : outline->first_dependant[task + 1] - first;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t next = upstream ? described->needs[i].task : outline->dependants[first + i];
            if (!kin->is_related[next])
                VECTOR_PUSH(&pending, next);
            kin->is_related[next] = true;
        }
    }
    VECTOR_FREE(&pending);
}

void kin_follow(Kin *kin, const TaskList *list, uint32_t task) {
    if (kin->is_related && kin->task == task)
        return;
    kin_free(kin);
    *kin = (Kin){MEMORY_ARRAY(bool, list->record->graph->task_count), task};
    kin->is_related[list->outline.head[task]] = true;
    mark_all(kin, list, true);
    mark_all(kin, list, false);
}

bool kin_has(const Kin *kin, const TaskList *list, uint32_t task) {
    uint32_t head = list->outline.head[task];
    bool is_other_row = head != task && head != kin->task && head == list->outline.head[kin->task];
    return task == kin->task || (kin->is_related[head] && !is_other_row);
}

void kin_free(Kin *kin) {
    free(kin->is_related);
}
