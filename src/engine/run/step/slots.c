#include "run/step/slots.h"

#include <utlist.h>

void slots_wait(Slots *slots, SlotWaiter *waiter) {
    if (waiter->slots)
        DL_APPEND(slots->waiters, waiter);
    else
        DL_PREPEND(slots->waiters, waiter);
}

void slots_wait_first(Slots *slots, SlotWaiter *waiter) {
    DL_PREPEND(slots->waiters, waiter);
}

void slots_leave(Slots *slots, SlotWaiter *waiter) {
    if (slots_is_waiting(waiter)) {
        DL_DELETE(slots->waiters, waiter);
        waiter->prev = NULL;
    }
}

void slots_release(Slots *slots, size_t count) {
    slots->free += count;
}

bool slots_admit_next(Slots *slots) {
    SlotWaiter *waiter = slots->waiters;
    while (slots->is_closed && waiter && !waiter->passes_closed)
        waiter = waiter->next;
    if (!waiter || slots->is_throttled || waiter->slots > slots->free)
        return false;
    slots->free -= waiter->slots;
    slots_leave(slots, waiter);
    waiter->admit(waiter);
    return true;
}
