#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/loading.h"

int command_check(Options *options) {
    Plan *plan = loading_load(options, LOAD_TO_CHECK);
    if (!plan)
        return EXIT_USAGE;
    uint32_t *counts = MEMORY_ARRAY(uint32_t, plan->file_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        counts[plan->tasks[task].file]++;
    Buffer text = {0};
    for (uint32_t file = 0; file < plan->file_count; file++) {
        text_write_visible(&text, plan->files[file].path);
        buffer_format(&text, ": ok, %u task%s\n", counts[file], counts[file] == 1 ? "" : "s");
    }
    console_print(buffer_slice(&text));
    buffer_free(&text);
    free(counts);
    plan_free(plan);
    return EXIT_PASSED;
}
