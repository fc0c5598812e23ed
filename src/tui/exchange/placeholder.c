#include "tui/exchange/placeholder.h"

#include "report/task_text.h"

static void print_needs(Printer *printer, const Record *record, const GraphTask *waiter) {
    enum { MAX_NAMED = 3 };
    uint32_t count = 0;
    for (uint32_t i = 0; i < waiter->need_count; i++) {
        uint32_t need = waiter->needs[i].task;
        if (state_is_final(record->runs[need].now.state) || ++count > MAX_NAMED)
            continue;
        printer_words(printer, count > 1 ? ", " : "");
        printer_text(printer, record->graph->tasks[need].name);
    }
    if (count > MAX_NAMED)
        buffer_format(printer->out, " and %u more", count - MAX_NAMED);
    printer_words(printer, count ? " to end" : "its turn");
}

static void print_wait(Printer *printer, const Record *record, uint32_t task) {
    TaskChange now = record->runs[task].now;
    printer_words(printer, "Nothing has been sent yet: it waits for ");
    if (record->runs[task].is_held_back) {
        printer_words(printer, "c, R or quit, so that a rerun finds its data");
    } else if (now.wait == WAIT_SLOT) {
        printer_words(printer, "a free job slot");
    } else if (now.wait == WAIT_HOLD) {
        printer_words(printer, "the hold ");
        printer_text(printer, record->graph->holds[now.subject]);
    } else {
        print_needs(printer, record, &record->graph->tasks[task]);
    }
}

static void print_progress(Printer *printer, Progress progress) {
    printer_words(printer, "No exchange has ended yet");
    if (progress.doing == DOING_REQUEST)
        buffer_format(printer->out, ": it is %s", activity_words(progress.activity));
    else if (progress.doing == DOING_QUEUED)
        printer_words(printer, ": it waits for a request slot");
}

void placeholder_draw_task(Scene *scene, uint32_t task, Rect area) {
    const TaskRun *run = &scene->record->runs[task];
    Printer *printer = scene_printer(scene);
    if (scene->record->graph->tasks[task].is_join) {
        printer_words(printer, "Each row has its own exchanges: select one in the graph");
    } else if (run->now.state == STATE_WAITING) {
        print_wait(printer, scene->record, task);
    } else if (run->now.state == STATE_RUNNING) {
        print_progress(printer, run->progress);
    } else if (run->now.cause == CAUSE_UNFINISHED) {
        printer_words(printer, "The log ends before this task did, so what it sent is not known");
    } else {
        printer_words(printer, "Nothing was sent: ");
        task_text_print_cause(printer, scene->record->graph, run->now);
    }
    printer_words(printer, ".");
    Pen pen = scene_pen(scene, area, 0);
    pen_skip(&pen, 3);
    pen_text(&pen, ROLE_TEXT, scene_printed(scene));
}

void placeholder_draw_withheld(Rect area) {
    static const char *const lines[] = {
        "Held back until the task ends",
        "It may have got a secret that is not",
        "known yet, so bodies and values stay",
        "hidden. S shows them now.",
    };
    for (int row = 0; row < (int)COUNT_OF(lines); row++) {
        Pen pen = pen_at(area, row);
        pen_words(&pen, row ? ROLE_MUTED : ROLE_HEADING, lines[row]);
    }
}
