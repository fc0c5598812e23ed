// The table of commands, and the two that need no file of their own: `check` and `schema`.
#include "cli/commands.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/session.h"
#include "plan/format/schema.h"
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

static int command_check(Options *options) {
    Arena arena = {0};
    Plan *plan = session_read_failed(options, &arena) ? session_load_to_check(options) : NULL;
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

static int command_schema(Options *options) {
    (void)options;
    return console_print_made(format_schema_write);
}

const Command commands[] = {
    {"run", "PLAN...", "Run plans as one graph",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_run},
    {"explore", "[PATH...]", "Open plans in the explorer; send only what you pick",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_explore},
    {"check", "PLAN...", "Load and lint plans; send nothing", FLAGS_LOAD | FLAGS_CHECK,
     command_check},
    {"open", "LOG...", "Open a recorded run in the explorer", FLAGS_EXPLORER | FLAGS_TEXT,
     command_open},
    {"report", "LOG...", "Write a recorded run's text and reports; merge shards",
     FLAGS_TEXT | FLAGS_REPORTS, command_report},
    {"import", "curl|postman|har|openapi FILE", "Print a plan made from another tool's file", 0,
     command_import},
    {"demo", "[EXAMPLE...]", "Run the examples against a server of their own",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_demo},
    {"init", "[PLAN]", "Write a starter plan, and its schema for editors", 0, command_init},
    {"schema", "", "Print the JSON Schema of plans", 0, command_schema},
    {"completion", "bash|zsh|fish", "Print a shell's completions", 0, command_completion},
    {"manual", "", "Print the manual page, in roff", 0, command_manual},
};

const size_t command_count = COUNT_OF(commands);
