#include "tui/step_exchanges.h"

#include "tui/scene.h"

size_t step_exchanges_start(const TaskRun *run, uint32_t step) {
    size_t first = 0;
    for (size_t count = run->transcripts.count; count > 0; count /= 2)
        if (run->transcripts.items[first + count / 2].step < step)
            first += count-- / 2 + 1;
    return first;
}

StepMode step_exchanges_mode(const TaskRun *run, uint32_t step) {
    const StepResult *result = scene_step_result(run, step);
    return result ? result->mode : run->progress.step == step ? run->progress.mode : STEP_SINGLE;
}
