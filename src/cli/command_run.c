#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/loading.h"
#include "report/text_report.h"

#include <poll.h>
#include <unistd.h>

// Waking for every event would slow a chain of quick requests by a third.
enum { DRAIN_INTERVAL_MS = 10, DRAIN_BATCH = 256 };

static bool wants_color(const Options *options) {
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(no_color && *no_color) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

static TextOptions text_options(const Options *options) {
    return (TextOptions){
        .verbosity = options->verbose ? VERBOSITY_VERBOSE
                     : options->quiet ? VERBOSITY_QUIET
                                      : VERBOSITY_NORMAL,
        .color = wants_color(options),
        .show_secrets = options->show_secrets,
    };
}

static EngineOptions engine_options(const Options *options) {
    return (EngineOptions){
        .http = {.max_in_flight = options->jobs,
                 .ca_cert = options->ca_cert,
                 .client_cert = options->client_cert,
                 .client_key = options->client_key,
                 .insecure_skip_verify = options->insecure_skip_verify,
                 .resolve = options->resolve.items,
                 .resolve_count = options->resolve.count},
        .fail_fast = options->fail_fast,
        .keep.passed_steps = options->verbose,
    };
}

static void wait_for(int descriptor, int timeout_ms) {
    poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, timeout_ms);
}

static void follow(Engine *engine, Record *record, TextReport *text) {
    Ring *ring = engine_events(engine);
    while (!record->ended) {
        wait_for(ring_descriptor(ring), -1);
        wait_for(engine_end_descriptor(engine), DRAIN_INTERVAL_MS);
        Event events[DRAIN_BATCH];
        for (size_t count; (count = ring_pop(ring, events, DRAIN_BATCH)) > 0;) {
            for (size_t i = 0; i < count; i++)
                record_apply(record, &events[i]);
            console_print(buffer_slice(&text->pending));
            buffer_clear(&text->pending);
        }
    }
}

static int run_engine(Engine *engine, const Options *options) {
    Record *record = record_new();
    TextReport text = text_report_make(text_options(options));
    record_listen(record, &text.listener);
    interrupt_send_to(engine);
    engine_start(engine);
    follow(engine, record, &text);
    interrupt_send_to(NULL);
    int status = record->signal          ? EXIT_SIGNAL_BASE + record->signal
                 : record_passed(record) ? EXIT_PASSED
                                         : EXIT_NOT_PASSED;
    text_report_free(&text);
    record_free(record);
    return status;
}

int command_run(Options *options) {
    Plan *plan = loading_load(options, LOAD_TO_RUN);
    if (!plan)
        return EXIT_USAGE;
    Arena arena = {0};
    Error error;
    EngineOptions wanted = engine_options(options);
    Engine *engine = engine_new(plan, &wanted, &arena, &error);
    int status = EXIT_USAGE;
    if (engine) {
        status = run_engine(engine, options);
        engine_free(engine);
    } else {
        console_complain("%.*s", SLICE_ARG(error.message));
    }
    arena_free(&arena);
    plan_free(plan);
    return status;
}
