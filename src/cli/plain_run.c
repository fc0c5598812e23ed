#include "cli/plain_run.h"

#include "cli/console.h"
#include "cli/loading.h"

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

void plain_run_print(Feed *feed, TextReport *text) {
    for (feed_lock(feed); !print_pending(feed, text); feed_lock(feed))
        wakeup_wait(feed_wakeup(feed), WAKEUP_FOREVER);
}

static void rerun_changed(RunControl *control) {
    Problems problems = {0};
    console_print_error(SLICE("\n"));
    bool has_loaded = control->send(control, COMMAND_RERUN_CHANGED, SLICE(""), &problems);
    loading_print(&problems);
    if (!has_loaded)
        console_complain("the last run stands; waiting for a save");
    problems_free(&problems);
}

void plain_run_watch(Feed *feed, TextReport *text, RunControl *control, Outputs *outputs) {
    const Wakeup wakeups[] = {feed_wakeup(feed), control->saved};
    for (uint32_t reported = 0;;) {
        const Record *record = feed_lock(feed);
        bool has_rested = record->ended && reported != record->graph_count && !feed_is_over(feed);
        if (has_rested) {
            reported = record->graph_count;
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
