#include "run/step_call.h"

#include "run/active_step.h"

Slice step_call_error(const StepCall *call) {
    const Exchange *exchange = call_final(&call->call);
    return exchange && exchange->failure.kind != FAILURE_NONE ? exchange->failure.words
                                                              : call->call.refusal;
}

Answer step_call_answer(const StepCall *call) {
    Answer answer = call_answer(&call->call);
    answer.accepts_cut = plan_accepts_cut(call->step->caller.step);
    if (call->step->items)
        answer.item = &call->step->items[answer.exchange->call];
    return answer;
}

StepResult *step_call_take_result(StepCall *call) {
    StepResult *result = call ? call->result : NULL;
    if (result)
        call->result = NULL;
    return result;
}

void step_call_free(StepCall *call) {
    if (!call)
        return;
    call_close(&call->call);
    step_result_free(call->result);
    findings_free(&call->findings);
    free(call);
}
