#include "cli/commands.h"
#include "cli/console.h"
#include "cli/replay.h"

int command_report(Options *options) {
    options->plain = true;
    Replay replay;
    int status = replay_read(&replay, options);
    if (status == EXIT_PASSED)
        status = replay_write(&replay);
    replay_free(&replay);
    return status;
}
