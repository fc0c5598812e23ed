#include "run/gate.h"

#include <utlist.h>

void gate_wait(Gate *gate, GateWaiter *waiter) {
    if (waiter->slots)
        DL_APPEND(gate->waiters, waiter);
    else
        DL_PREPEND(gate->waiters, waiter);
}

void gate_leave(Gate *gate, GateWaiter *waiter) {
    if (gate_is_waiting(waiter)) {
        DL_DELETE(gate->waiters, waiter);
        waiter->prev = NULL;
    }
}

void gate_release(Gate *gate, size_t slots) {
    gate->free_slots += slots;
}

bool gate_admit_next(Gate *gate) {
    GateWaiter *waiter = gate->waiters;
    while (gate->is_closed && waiter && !waiter->passes_closed)
        waiter = waiter->next;
    if (!waiter || gate->is_throttled || waiter->slots > gate->free_slots)
        return false;
    gate->free_slots -= waiter->slots;
    gate_leave(gate, waiter);
    waiter->admit(waiter);
    return true;
}
