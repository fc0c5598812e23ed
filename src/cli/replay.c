#include "cli/replay.h"

#include "cli/console.h"
#include "log/log_merge.h"
#include "tui/explorer.h"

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

int replay_read(Replay *replay, const Options *options) {
    *replay = (Replay){0};
    replay->outputs = open_outputs(options, &replay->arena);
    if (!replay->outputs || !appearance_choose(options, &replay->arena, &replay->appearance))
        return EXIT_USAGE;
    make_record(replay);
    Error error;
    LogOutcome outcome = log_merge(options->operands.items, options->operands.count, replay->record,
                                   &replay->missing, &replay->arena, &error);
    if (outcome == LOG_READ)
        return EXIT_PASSED;
    console_complain_of(&error);
    return outcome == LOG_UNBEGUN ? EXIT_NOT_PASSED : EXIT_USAGE;
}

int replay_write(Replay *replay) {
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

void replay_free(Replay *replay) {
    if (replay->record)
        record_free(replay->record);
    text_report_free(&replay->text);
    outputs_free(replay->outputs);
    arena_free(&replay->arena);
}
