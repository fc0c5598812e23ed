#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/failed.h"
#include "cli/loading.h"
#include "report/diagram.h"
#include "run/publisher.h"

static void write_counts(Buffer *text, const Plan *plan) {
    uint32_t *counts = MEMORY_ARRAY(uint32_t, plan->file_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        counts[plan->tasks[task].file] += !plan->tasks[task].is_join;
    for (uint32_t file = 0; file < plan->file_count; file++) {
        text_write_visible(text, plan->files[file].path);
        buffer_format(text, ": ok, %u task%s\n", counts[file], counts[file] == 1 ? "" : "s");
    }
    free(counts);
}

static void write_diagram(Buffer *text, const Plan *plan, DiagramLanguage language) {
    Graph *graph = plan_graph_make(plan, false);
    diagram_write(text, graph, language);
    graph_free(graph);
}

int command_check(Options *options) {
    Arena arena = {0};
    Plan *plan = failed_read(options, &arena) ? loading_load(options, LOAD_TO_CHECK) : NULL;
    arena_free(&arena);
    if (!plan)
        return EXIT_USAGE;
    Buffer text = {0};
    if (options->graph == DIAGRAM_NONE)
        write_counts(&text, plan);
    else
        write_diagram(&text, plan, (DiagramLanguage)options->graph);
    console_print(buffer_slice(&text));
    buffer_free(&text);
    plan_free(plan);
    return EXIT_PASSED;
}
