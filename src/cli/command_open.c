#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/replay.h"
#include "tui/explorer.h"
#include "tui/terminal.h"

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
