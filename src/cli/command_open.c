// `vero open` and `vero report`: a recorded run, read from the logs that the operands name.
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/outputs.h"
#include "log/log_codec.h"
#include "log/log_merge.h"
#include "tui/explorer.h"
#include "tui/term/terminal.h"

typedef struct {
    Appearance appearance;
    Record *record;
    TextReport text;
    Outputs *outputs;
    Slice missing; // names the shards that have no log, if any
    Arena arena;
} Replay;

static Outputs *open_outputs(const Options *options, Arena *arena) {
    const Arguments *logs = &options->operands;
    Slice *inputs = ARENA_ARRAY(arena, Slice, logs->count);
    for (size_t i = 0; i < logs->count; i++)
        inputs[i] = slice_of(logs->items[i]);
    return outputs_open(options, inputs, logs->count);
}

static void make_record(Replay *replay) {
    replay->record = record_new();
    replay->appearance.text.latest_only = true;
    replay->text = text_report_make(replay->appearance.text);
    replay->text.pending.ceiling = LOG_MAX_SIZE;
    record_listen(replay->record, &replay->text.listener);
    outputs_begin(replay->outputs, replay->record);
    if (replay->appearance.explores)
        record_retain(replay->record, EXPLORER_BODY_BUDGET);
}

// Returns EXIT_PASSED once the logs are read, and else the exit status, with the cause on standard
// error. The record is fit for the explorer where the appearance calls for that.
static int replay_read(Replay *replay, const Options *options) {
    *replay = (Replay){0};
    replay->outputs = open_outputs(options, &replay->arena);
    if (!replay->outputs ||
        !console_choose_appearance(options, &replay->arena, &replay->appearance))
        return EXIT_USAGE;
    make_record(replay);
    Error error;
    LogOutcome outcome = log_merge(options->operands.items, options->operands.count, replay->record,
                                   &replay->missing, &replay->arena, &error);
    if (outcome == LOG_READ)
        return EXIT_PASSED;
    console_complain_of(&error);
    return outcome == LOG_CUT_AT_START ? EXIT_NOT_PASSED : EXIT_USAGE;
}

// Writes the text output and the reports, and returns the exit status of the recorded run.
static int replay_write(Replay *replay) {
    const Record *record = replay->record;
    console_print(buffer_slice(&replay->text.pending));
    if (replay->missing.len)
        console_complain("%.*s", SLICE_ARG(replay->missing));
    if (!outputs_write(replay->outputs, record))
        return EXIT_OWN_FAULT;
    if (record->signal && !record->is_unfinished)
        return EXIT_SIGNAL_BASE + record->signal;
    return record_passed(record) ? EXIT_PASSED : EXIT_NOT_PASSED;
}

static void replay_free(Replay *replay) {
    if (replay->record)
        record_free(replay->record);
    text_report_free(&replay->text);
    outputs_free(replay->outputs);
    arena_free(&replay->arena);
}

static void interrupt_nothing(RunControl *control) {
    (void)control;
}

// Returns the signal that closed the explorer, or 0.
static int explore(const Replay *replay) {
    Feed *feed = feed_start(replay->record, NULL);
    RunControl control = {.interrupt = interrupt_nothing};
    Wakeup quit = interrupt_watch(NULL);
    if (terminal_open()) {
        explorer_run(&(ExplorerOptions){.feed = feed,
                                        .control = &control,
                                        .quit = quit,
                                        .theme_folders = replay->appearance.theme_folders,
                                        .theme = replay->appearance.theme});
        terminal_close();
    }
    feed_free(feed);
    return interrupt_stop_watching();
}

static int show(Replay *replay) {
    bool explores = replay->appearance.explores && replay->record->graph->task_count > 0;
    int signal = explores ? explore(replay) : 0;
    return signal ? EXIT_SIGNAL_BASE + signal : replay_write(replay);
}

int command_open(Options *options) {
    Replay replay;
    int status = replay_read(&replay, options);
    if (status == EXIT_PASSED)
        status = show(&replay);
    replay_free(&replay);
    return status;
}

int command_report(Options *options) {
    options->plain = true;
    return command_open(options);
}
