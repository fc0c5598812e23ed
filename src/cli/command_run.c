// `vero run` and `vero explore`: they start the engine, and show its record in the explorer or as
// text.
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/outputs.h"
#include "cli/session.h"
#include "cli/snapshot_writer.h"
#include "plan/select/selection.h"
#include "tui/explorer.h"
#include "tui/term/terminal.h"

// Unlocks the feed first, since the write may block. Returns whether the feed is over.
static bool print_pending(Feed *feed, TextReport *text) {
    bool is_over = feed_is_over(feed);
    Buffer pending = {0};
    // Clean-up that was held back runs in one more round, which replaces the summary.
    if (is_over || !text->options.latest_only) {
        pending = text->pending;
        text->pending = (Buffer){0};
    }
    feed_unlock(feed);
    console_print(buffer_slice(&pending));
    buffer_free(&pending);
    return is_over;
}

// Writes the text as it comes, until the feed is over.
static void print_text(Feed *feed, TextReport *text) {
    for (feed_lock(feed); !print_pending(feed, text); feed_lock(feed))
        wakeup_wait(feed_wakeup(feed), WAKEUP_FOREVER);
}

static void rerun_changed(RunControl *control) {
    Problems problems = {0};
    console_print_error(SLICE("\n"));
    bool has_loaded = control->send(control, COMMAND_RERUN_CHANGED, SLICE(""), &problems);
    session_print_problems(&problems);
    if (!has_loaded)
        console_complain("the last run stands; waiting for a save");
    problems_free(&problems);
}

// The same, and it reruns what each save changes and writes the reports after each round.
static void print_and_watch(Feed *feed, TextReport *text, RunControl *control, Outputs *outputs,
                            SnapshotWriter *snapshots) {
    const Wakeup wakeups[] = {feed_wakeup(feed), control->saved};
    for (uint32_t reported = 0;;) {
        const Record *record = feed_lock(feed);
        bool has_rested = record->ended && reported != record->graph_count && !feed_is_over(feed);
        if (has_rested) {
            reported = record->graph_count;
            snapshot_writer_flush(snapshots, record);
            outputs_write(outputs, record);
        }
        if (print_pending(feed, text))
            return;
        if (has_rested)
            console_complain("waiting for a save; Ctrl-C ends");
        if (console_has_failed())
            control->interrupt(control);
        wakeup_wait_any(wakeups, COUNT_OF(wakeups), WAKEUP_FOREVER);
        if (control->take_save(control))
            rerun_changed(control);
    }
}

typedef struct {
    Session session;
    Appearance appearance;
    Outputs *outputs;
    SnapshotWriter snapshots;
    LogBrake brake;
    Arena arena;
} Run;

static EngineOptions engine_options(const Run *run) {
    const Options *options = run->session.options;
    bool explores = run->appearance.explores;
    // The record looks for secrets in a large body only if it gets the call.
    const bool needs_calls = options->verbose || options->update_snapshots;
    const Keep keep = {.passed_steps = needs_calls || explores,
                       .passed_calls = needs_calls,
                       .passed_values = options->verbose || explores,
                       .transcripts = explores,
                       .progress = explores};
    return (EngineOptions){
        .calls = {.jobs = options->jobs,
                  .workers = options->workers,
                  .ca_cert = options->ca_cert,
                  .client_cert = options->client_cert,
                  .client_key = options->client_key,
                  .insecure_skip_verify = options->insecure_skip_verify,
                  .proxy = options->proxy,
                  .unix_socket = options->unix_socket,
                  .http_version = (HttpVersion)options->http_version,
                  .resolve = options->resolve.items,
                  .resolve_count = options->resolve.count},
        .keep = outputs_keep(run->outputs, keep),
        .fail_fast = options->fail_fast,
        .stays_open = explores || options->watch,
        .watches = options->watch,
        .holds_back = explores,
        .browses = options->browses,
        .breakpoints = options->breakpoints.items,
        .breakpoint_count = options->breakpoints.count,
    };
}

static void explore(Run *run, Feed *feed, Wakeup quit) {
    RunControl *control = &run->session.control;
    explorer_run(&(ExplorerOptions){.feed = feed,
                                    .control = control,
                                    .quit = quit,
                                    .first_problems = &run->session.problems,
                                    .theme_folders = run->appearance.theme_folders,
                                    .theme = run->appearance.theme,
                                    .reveals_secrets = run->appearance.text.show_secrets});
    terminal_close();
    bool has_clean_up = feed_lock(feed)->held_back > 0;
    feed_unlock(feed);
    if (has_clean_up)
        console_complain("running the clean-up that was held back");
    control->interrupt(control);
}

static void show(Run *run, Feed *feed, TextReport *text, Wakeup interrupted) {
    if (run->appearance.explores)
        explore(run, feed, interrupted);
    if (run->session.options->watch && !run->appearance.explores)
        print_and_watch(feed, text, &run->session.control, run->outputs, &run->snapshots);
    else
        print_text(feed, text);
}

static void apply_brake(LogBrake *brake, bool is_on) {
    engine_throttle(CONTAINER_OF(brake, Run, brake)->session.engine, is_on);
}

static int run_engine(Run *run, Plan *plan) {
    Engine *engine = run->session.engine;
    bool explores = run->appearance.explores;
    Record *record = record_new();
    run->appearance.text.latest_only = explores;
    TextReport text = text_report_make(run->appearance.text);
    record_listen(record, &text.listener);
    run->snapshots = snapshot_writer_make();
    record_listen(record, &run->snapshots.listener);
    outputs_begin(run->outputs, record);
    run->brake.apply = apply_brake;
    outputs_start_log(run->outputs, record, &run->brake);
    if (explores)
        record_retain(record, EXPLORER_BODY_BUDGET);
    Wakeup interrupted = interrupt_watch(engine);
    engine_start(engine, plan);
    Feed *feed = feed_start(record, engine_events(engine));
    show(run, feed, &text, interrupted);
    feed_free(feed);
    bool written = snapshot_writer_flush(&run->snapshots, record);
    written &= outputs_write(run->outputs, record);
    written &= outputs_finish_log(run->outputs);

    // Between the rounds of a plain watch, a signal is the only way out.
    int signal = interrupt_stop_watching();
    if (!signal || (run->session.options->watch && !explores))
        signal = record->signal;
    bool has_passed =
        record_passed(record) || (run->session.options->browses &&
                                  record->totals.tasks[STATE_SKIPPED] == record->totals.all);
    int status = signal       ? EXIT_SIGNAL_BASE + signal
                 : !written   ? EXIT_OWN_FAULT
                 : has_passed ? EXIT_PASSED
                              : EXIT_NOT_PASSED;
    text_report_free(&text);
    record_free(record);
    return status;
}

static bool names_a_task(const Plan *plan, const char *glob) {
    for (uint32_t task = 0; task < plan->task_count; task++)
        if (selection_has_name(plan, &plan->tasks[task], glob))
            return true;
    console_complain("--break %s: no task has this name", glob);
    return false;
}

static bool can_break(const Run *run, const Plan *plan) {
    const Arguments *globs = &run->session.options->breakpoints;
    for (size_t i = 0; i < globs->count && !run->session.problems.error_count; i++)
        if (!names_a_task(plan, globs->items[i]))
            return false;
    if (globs->count && !run->appearance.explores)
        console_complain("--break needs the explorer, and so a terminal and no --plain");
    return globs->count == 0 || run->appearance.explores;
}

static bool refuse_to_browse(void) {
    console_complain("explore needs a terminal and no --plain; vero run runs plans without one");
    return false;
}

static bool prepare(Run *run, const Plan *plan) {
    bool browses = run->session.options->browses;
    if (!can_break(run, plan))
        return false;
    run->outputs = outputs_open(run->session.options, plan->inputs.items, plan->inputs.count);
    if (!run->outputs)
        return false;
    bool wants_explorer = run->appearance.explores;
    run->appearance.explores =
        wants_explorer && (plan->task_count > 0 || browses) && terminal_open();
    if (browses && !run->appearance.explores)
        return refuse_to_browse();
    if (wants_explorer && !can_break(run, plan))
        return false;
    Error error;
    EngineOptions options = engine_options(run);
    run->session.engine = engine_new(&options, &run->arena, &error);
    if (run->session.engine)
        return true;
    if (run->appearance.explores)
        terminal_close();
    console_complain_of(&error);
    return false;
}

int command_run(Options *options) {
    Run run = {0};
    bool can_show = console_choose_appearance(options, &run.arena, &run.appearance);
    Plan *plan = session_read_failed(options, &run.arena)
                     ? session_open(&run.session, options, run.appearance.explores)
                     : NULL;
    int status = EXIT_USAGE;
    if (plan && can_show && prepare(&run, plan)) {
        status = run_engine(&run, plan);
        engine_free(run.session.engine);
    } else {
        // Where a path was refused, it may be that of an input.
        if (!plan || run.outputs)
            outputs_remove_stale(options);
        plan_free(plan);
    }
    outputs_free(run.outputs);
    session_close(&run.session);
    arena_free(&run.arena);
    return status;
}

int command_explore(Options *options) {
    if (!console_can_explore(options)) {
        refuse_to_browse();
        return EXIT_USAGE;
    }
    if (options->operands.count == 0)
        VECTOR_PUSH(&options->operands, ".");
    options->browses = true;
    return command_run(options);
}
