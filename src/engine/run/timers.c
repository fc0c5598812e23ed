#include "run/timers.h"

void timers_set(Timers *timers, Timer *timer, Nanos at) {
    timer->is_set = true;
    heap_push(&timers->heap, (HeapEntry){at, timer, &timer->position});
}

bool timers_cancel(Timers *timers, Timer *timer) {
    if (!timer->is_set)
        return false;
    heap_remove(&timers->heap, timer->position);
    timer->is_set = false;
    return true;
}

Nanos timers_next(const Timers *timers) {
    return timers->heap.count ? timers->heap.items[0].key : NANOS_NEVER;
}

void timers_fire_due(Timers *timers) {
    Nanos now = timers->heap.count ? clock_now() : 0;
    while (timers_next(timers) <= now) {
        Timer *timer = heap_remove(&timers->heap, 0).item;
        timer->is_set = false;
        timer->fire(timer);
    }
}

void timers_free(Timers *timers) {
    VECTOR_FREE(&timers->heap);
}
