#include "cli/appearance.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/loading.h"
#include "cli/outputs.h"
#include "tui/explorer.h"
#include "tui/terminal.h"

#include <signal.h>

typedef struct {
    RunControl control;
    Engine *engine;
} EngineControl;

static EngineOptions engine_options(const Options *options, bool explores) {
    return (EngineOptions){
        .http = {.max_in_flight = options->jobs,
                 .ca_cert = options->ca_cert,
                 .client_cert = options->client_cert,
                 .client_key = options->client_key,
                 .insecure_skip_verify = options->insecure_skip_verify,
                 .resolve = options->resolve.items,
                 .resolve_count = options->resolve.count},
        .fail_fast = options->fail_fast,
        .keep = {.passed_steps = options->verbose || explores,
                 .passed_calls = options->verbose,
                 .passed_values = explores,
                 .exchanges = explores,
                 .progress = explores},
    };
}

// Until the run has ended.
static void print_text(Feed *feed, TextReport *text) {
    for (bool ended = false; !ended;) {
        ended = feed_lock(feed)->ended;
        Buffer pending = text->pending;
        text->pending = (Buffer){0};
        feed_unlock(feed);
        console_print(buffer_slice(&pending));
        buffer_free(&pending);
        if (!ended)
            bell_wait(feed_bell(feed), BELL_FOREVER);
    }
}

static void interrupt_engine(RunControl *control) {
    engine_interrupt(((EngineControl *)control)->engine, SIGINT);
}

static void explore(Engine *engine, Feed *feed, Bell quit, const Appearance *appearance) {
    EngineControl control = {{interrupt_engine}, engine};
    explorer_run(&(ExplorerOptions){.feed = feed,
                                    .control = &control.control,
                                    .quit = quit,
                                    .theme_folders = appearance->theme_folders,
                                    .theme = appearance->theme,
                                    .reveals_secrets = appearance->text.show_secrets});
    terminal_close();
}

static int run_engine(Engine *engine, Outputs *outputs, const Appearance *appearance) {
    Record *record = record_new();
    TextReport text = text_report_make(appearance->text);
    record_listen(record, &text.listener);
    outputs_listen(outputs, record);
    Bell interrupted = interrupt_watch(engine);
    bool explores = appearance->explores && terminal_open();
    if (explores)
        record_retain(record, EXPLORER_BODY_BUDGET);
    engine_start(engine);
    Feed *feed = feed_start(record, engine_events(engine), engine_end_bell(engine));
    if (explores)
        explore(engine, feed, interrupted, appearance);
    print_text(feed, &text);
    feed_free(feed);
    bool written = outputs_write(outputs, record);

    int signal = interrupt_stop_watching();
    signal = signal ? signal : record->signal;
    int status = signal                  ? EXIT_SIGNAL_BASE + signal
                 : !written              ? EXIT_OWN_FAULT
                 : record_passed(record) ? EXIT_PASSED
                                         : EXIT_NOT_PASSED;
    text_report_free(&text);
    record_free(record);
    return status;
}

static int run_plan(const Plan *plan, const Options *options, Outputs *outputs,
                    const Appearance *appearance, Arena *arena) {
    Error error;
    EngineOptions wanted = engine_options(options, appearance->explores);
    wanted.keep = outputs_keep(outputs, wanted.keep);
    Engine *engine = engine_new(plan, &wanted, arena, &error);
    if (!engine) {
        console_complain_of(&error);
        return EXIT_USAGE;
    }
    int status = run_engine(engine, outputs, appearance);
    engine_free(engine);
    return status;
}

int command_run(Options *options) {
    Arena arena = {0};
    Appearance appearance;
    bool can_show = appearance_choose(options, &arena, &appearance);
    Plan *plan = loading_load(options, LOAD_TO_RUN);
    Outputs *outputs =
        plan && can_show ? outputs_open(options, plan->inputs.items, plan->inputs.count) : NULL;
    int status = outputs ? run_plan(plan, options, outputs, &appearance, &arena) : EXIT_USAGE;
    outputs_free(outputs);
    plan_free(plan);
    arena_free(&arena);
    return status;
}
